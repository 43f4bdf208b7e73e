#include "report/page/source_finder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.h"

namespace causal::page {
namespace {

namespace fs = std::filesystem;

// What is left of `path` below `folder`, if it is there. Every relative path is below the empty folder.
std::optional<fs::path> below(const fs::path& folder, const fs::path& path) {
  if (folder.is_absolute() != path.is_absolute()) return std::nullopt;
  auto part = path.begin();
  for (const fs::path& wanted : folder) {
    if (wanted.empty() || wanted == ".") continue;
    if (part == path.end() || *part++ != wanted) return std::nullopt;
  }
  fs::path rest;
  for (; part != path.end(); ++part) rest /= *part;
  return rest;
}

bool is_hidden(const fs::path& path) {
  return std::any_of(path.begin(), path.end(), [](const fs::path& part) { return part.native().starts_with('.'); });
}

// A home folder that is kept in Git is not a project.
std::optional<fs::path> enclosing_checkout(fs::path folder) {
  const char* home = std::getenv("HOME");
  std::error_code ignored;
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    if (home != nullptr && fs::equivalent(folder, home, ignored)) break;
    if (fs::exists(folder / ".git", ignored)) return folder;
  }
  return std::nullopt;
}

}  // namespace

SourceFinder::SourceFinder(const fs::path& working_folder, const std::vector<std::string>& source_maps)
    : working_folder_(fs::canonical(working_folder)) {
  // Containers start in the root folder, which says nothing of where the user works.
  if (working_folder_.has_relative_path()) allowed_.push_back(working_folder_);
  if (const auto checkout = enclosing_checkout(working_folder_)) allowed_.push_back(*checkout);

  for (const std::string& map : source_maps) {
    const std::size_t equals = map.find('=');
    if (equals == std::string::npos) {
      throw Error(fmt::format("--source-map '{}' is not of the form OLD=NEW", map),
                  "OLD is a folder as the profile names it, and NEW is where it is now, as in /build/app=.",
                  exit_status::kUsage);
    }
    std::error_code error;
    const fs::path to = fs::canonical(working_folder_ / map.substr(equals + 1), error);
    if (error) {
      throw Error(fmt::format("cannot use '{}' of --source-map: {}", map.substr(equals + 1), error.message()),
                  "After the = goes the folder that holds the sources now.", exit_status::kUsage);
    }
    moves_.push_back({fs::path(map.substr(0, equals)).lexically_normal(), to});
    allowed_.push_back(to);
  }
  std::stable_sort(moves_.begin(), moves_.end(),
                   [](const Move& a, const Move& b) { return a.from.native().size() > b.from.native().size(); });
}

std::optional<fs::path> SourceFinder::find(const std::string& name) const {
  if (name.find('\0') != std::string::npos) return std::nullopt;
  // With no `..` left in it, the part of a path that does not exist cannot lead back to a link that does.
  fs::path path = fs::path(name).lexically_normal();
  for (const Move& move : moves_) {
    if (const auto rest = below(move.from, path)) {
      path = rest->empty() ? move.to : move.to / *rest;
      break;
    }
  }
  std::error_code error;
  path = fs::weakly_canonical((working_folder_ / path).lexically_normal(), error);
  const auto holds = [&](const fs::path& folder) {
    const auto rest = below(folder, path);
    return rest && !is_hidden(*rest);
  };
  if (error || std::none_of(allowed_.begin(), allowed_.end(), holds)) return std::nullopt;
  return path;
}

}  // namespace causal::page
