#include "tools/heap/sites.h"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

#include "tools/heap/wrappers.h"

namespace causal::heap {
namespace {

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return text.starts_with(prefix); });
}

// The innermost frame of the best rank is the site.
enum class Rank { kAllocating, kRuntime, kWrapper, kLibrary, kUser };

Rank rank_by_origin(const Frame& frame) {
  std::string_view function = frame.function;
  if (function.starts_with('<')) function.remove_prefix(1);
  if (is_allocating(frame)) return Rank::kAllocating;
  if (frame.user && frame.line != 0) return Rank::kUser;
  // Without lines, only its name tells the standard library's code from the program that it was compiled into.
  if (function == "_start" || starts_with_any(function, {"std::", "__gnu_cxx::", "alloc::", "core::", "hashbrown::"}) ||
      is_in_runtime_library(frame)) {
    return Rank::kRuntime;
  }
  return frame.user ? Rank::kUser : Rank::kLibrary;
}

}  // namespace

// Before glibc 2.34 the files have their version in their names.
bool is_in_loader(const Frame& frame) { return starts_with_any(file_name(frame.binary), {"ld-linux", "ld-2."}); }

bool is_in_runtime_library(const Frame& frame) {
  return is_in_loader(frame) ||
         starts_with_any(file_name(frame.binary), {"libc.so", "libc-2.", "libpthread", "libstdc++.so", "libc++"});
}

std::string location_of(const Frame& frame) {
  if (frame.line != 0) return fmt::format("{}:{}", frame.file, frame.line);
  if (!frame.function.empty()) return fmt::format("{} ({})", frame.function, file_name(frame.binary));
  if (!frame.binary.empty()) return fmt::format("{}+{:#x}", file_name(frame.binary), frame.address);
  return frame.address != 0 ? fmt::format("{:#x}", frame.address) : "(unknown)";
}

std::string label_of(const Frame& frame) { return frame.function.empty() ? location_of(frame) : frame.function; }

Sites::Sites(const Recording& recording) {
  const std::set<std::string> wrappers = find_wrappers(recording);
  std::vector<Rank> ranks;
  ranks.reserve(recording.frames.size());
  for (const Frame& frame : recording.frames)
    ranks.push_back(std::min(rank_by_origin(frame), wrappers.contains(frame.function) ? Rank::kWrapper : Rank::kUser));
  const auto rank = [&](Stack stack) { return ranks[recording.nodes[stack].frame]; };
  const auto frame_of = [&](Stack stack) -> const Frame& { return recording.frames[recording.nodes[stack].frame]; };
  std::map<Site, SiteId> known;
  for (Stack stack = 0; stack < recording.nodes.size(); ++stack) {
    const Stack caller = recording.nodes[stack].caller;
    const bool is_beneath = caller != kNoStack && rank(nodes_[caller]) > rank(stack);
    nodes_.push_back(is_beneath ? nodes_[caller] : stack);
    const Frame& frame = frame_of(nodes_.back());
    const bool is_library = is_beneath && rank(stack) == Rank::kLibrary && frame_of(stack).binary != frame.binary;
    if (is_beneath && !is_library) {
      ids_.push_back(ids_[caller]);
      continue;
    }
    Site site{location_of(frame), frame.function, std::string(is_library ? file_name(frame_of(stack).binary) : "")};
    const auto [place, is_new] = known.try_emplace(site, sites_.size());
    if (is_new) sites_.push_back(std::move(site));
    ids_.push_back(place->second);
  }
}

}  // namespace causal::heap
