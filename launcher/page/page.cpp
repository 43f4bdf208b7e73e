#include "page/page.h"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "cli/error.h"
#include "page/excerpts.h"
#include "profile/source_hash.h"

namespace causal::page {
namespace {

using nlohmann::json;

constexpr std::string_view kDataTag = R"(<script id="data" type="application/json">)";
constexpr std::string_view kNoData = "null";

struct Mentions {
  std::set<std::size_t> lines;
  std::set<std::string> hashes;  // Of the file as each run saw it.
};

// In every kind of report, an object with a `file` and a `line` is a place in the source.
void collect(const json& node, std::map<std::string, Mentions>& files) {
  if (node.contains("user") && node["user"] == false) return;  // A library's frame in a heap report.
  if (node.contains("file") && node.contains("line") && node["file"].is_string() && node["line"].is_number_unsigned()) {
    Mentions& mentions = files[node["file"].get<std::string>()];
    mentions.lines.insert(node["line"].get<std::size_t>());
    if (node.contains("file_hash") && node["file_hash"].is_string()) {
      mentions.hashes.insert(node["file_hash"].get<std::string>());
    }
  }
  for (const json& child : node) {
    if (child.is_structured()) collect(child, files);
  }
}

// The shape is `Source` in viewer/src/model/source.ts.
json quote(const std::string& file, const Mentions& mentions, const SourceFinder& finder, Page& page) {
  json quoted = {{"file", file}, {"state", "read"}, {"excerpts", json::array()}};
  const auto path = finder.find(file);
  const auto source = path ? read_source(*path) : std::nullopt;
  if (!source) {
    quoted["state"] = path ? "missing" : "outside";
    page.left_out.push_back(file);
    return quoted;
  }
  if (!mentions.hashes.empty() && mentions.hashes != std::set{profile::hash_of_source(*source)}) {
    quoted["state"] = "changed";
    page.changed.push_back(file);
  }
  for (const Excerpt& excerpt : excerpts(*source, mentions.lines)) {
    quoted["excerpts"].push_back({{"first", excerpt.first}, {"lines", excerpt.lines}});
  }
  return quoted;
}

// With no `<` in it, nothing in the data can end its script element.
std::string embeddable(const json& data) {
  std::string text;
  for (const char c : data.dump(-1, ' ', false, json::error_handler_t::replace)) {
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
  if (content.sources) {
    std::map<std::string, Mentions> files;
    collect(data["reports"], files);
    for (const auto& [file, mentions] : files) data["sources"].push_back(quote(file, mentions, *content.sources, page));
  }
  page.html.replace(slot + kDataTag.size(), kNoData.size(), embeddable(data));
  return page;
}

}  // namespace causal::page
