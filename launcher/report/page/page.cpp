#include "report/page/page.h"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/json/json.h"
#include "profile/source_hash.h"
#include "profile/target.h"
#include "report/page/anonymous.h"
#include "report/page/excerpts.h"

namespace causal::page {
namespace {

using nlohmann::json;

constexpr std::string_view kDataTag = R"(<script id="data" type="application/json">)";
constexpr std::string_view kNoData = "null";

struct Mentions {
  std::set<std::size_t> lines;
  std::set<std::string> hashes;  // Of the file as each run saw it.
};

// In every kind of report, an object with a `file` and a `line` is a place in the source. The hashes are taken out.
void collect(json& node, std::map<std::string, Mentions>& files, bool is_shown) {
  // The page shows no source for a library's frame in a heap report.
  if (node.contains("user") && node["user"] == false) is_shown = false;
  if (is_shown && node.contains("file") && node.contains("line") && node["file"].is_string() &&
      node["line"].is_number_unsigned()) {
    Mentions& mentions = files[node["file"].get<std::string>()];
    mentions.lines.insert(node["line"].get<std::size_t>());
    if (node.contains("file_hash") && node["file_hash"].is_string()) {
      mentions.hashes.insert(node["file_hash"].get<std::string>());
    }
  }
  if (node.is_object()) node.erase("file_hash");
  // Nor for the baseline, whose lines and hashes are those of another version.
  for (auto child = node.begin(); child != node.end(); ++child) {
    if (child->is_structured()) collect(*child, files, is_shown && !(node.is_object() && child.key() == "before"));
  }
}

// A frame with no target is quoted only from a file that a target has brought in, with its hash.
void collect_frames(const json& report, std::map<std::string, Mentions>& files) {
  if (!report.contains("stacks")) return;
  for (const json& frame : report["stacks"]["frames"]) {
    if (frame["role"] != "in-scope" || frame["location"].is_null()) continue;
    const profile::Target line{.location = frame["location"]};
    const profile::SourcePlace place = profile::source_place(line);
    const auto file = files.find(std::string(place.file));
    if (file != files.end() && place.line) file->second.lines.insert(*place.line);
  }
}

// The shape of each is `Source` in viewer/src/model/source.ts.
json quote(const std::map<std::string, Mentions>& files, const SourceFinder& finder, bool trusts_sources, Page& page) {
  // A profile gets one guess at a file's hash, however many names it gives the file.
  std::map<std::filesystem::path, std::set<std::string>> guesses;
  for (const auto& [file, mentions] : files) {
    if (const auto path = finder.find(file)) guesses[*path].insert(mentions.hashes.begin(), mentions.hashes.end());
  }
  json sources = json::array();
  for (const auto& [file, mentions] : files) {
    json& quoted = sources.emplace_back(json{{"file", file}, {"excerpts", json::array()}});
    const auto path = finder.find(file);
    const auto source = path ? read_source(*path) : std::nullopt;
    const bool has_hash = !mentions.hashes.empty();
    if (!has_hash && !trusts_sources) {
      quoted["state"] = "unchecked";  // Whether or not it is there, which the page must not give away.
      (source ? page.unchecked : page.left_out).push_back(file);
    } else if (!source) {
      quoted["state"] = path ? "missing" : "outside";
      page.left_out.push_back(file);
    } else if (has_hash && guesses[*path] != std::set{profile::hash_of_source(*source)}) {
      quoted["state"] = "changed";
      page.changed.push_back(file);
    } else {
      quoted["state"] = has_hash ? "read" : "trusted";
      page.quoted.push_back(*path);
      for (const Excerpt& excerpt : excerpts(*source, mentions.lines)) {
        quoted["excerpts"].push_back({{"first", excerpt.first}, {"lines", excerpt.lines}});
      }
    }
  }
  return sources;
}

// With no `<` in it, nothing in the data can end its script element.
std::string embeddable(const json& data) {
  std::string text;
  for (const char c : compact_json(data)) {
    if (c == '<') {
      text += "\\u003c";
    } else {
      text += c;
    }
  }
  return text;
}

}  // namespace

Page make_page(const std::filesystem::path& viewer, const Content& content) {
  Page page{.html = read_source(viewer).value_or("")};
  const std::size_t slot = page.html.find(fmt::format("{}{}</script>", kDataTag, kNoData));
  if (slot == std::string::npos) {
    throw Error(fmt::format("{} is not the viewer", viewer.string()), "Build and install causal again.");
  }

  json data = {{"title", content.title}, {"reports", json::array()}, {"sources", json::array()}};
  for (const std::string& report : content.reports) data["reports"].push_back(json::parse(report));
  if (!content.baseline_title.empty()) data["baseline_title"] = content.baseline_title;
  std::map<std::string, Mentions> files;
  collect(data["reports"], files, true);
  for (const json& report : data["reports"]) collect_frames(report, files);
  if (content.sources) data["sources"] = quote(files, *content.sources, content.trusts_sources, page);
  if (!content.has_run_details) page.hosts = make_anonymous(data, std::filesystem::current_path());
  data["anonymous"] = !content.has_run_details;
  page.html.replace(slot + kDataTag.size(), kNoData.size(), embeddable(data));
  return page;
}

}  // namespace causal::page
