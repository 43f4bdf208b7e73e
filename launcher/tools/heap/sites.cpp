#include "tools/heap/sites.h"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

namespace causal::heap {
namespace {

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return text.starts_with(prefix); });
}

// The innermost frame of the best rank is the site.
enum class Rank { kAllocating, kRuntime, kLibrary, kUser };

Rank rank_of(const Frame& frame) {
  std::string_view function = frame.function;
  if (function.starts_with('<')) function.remove_prefix(1);
  if (starts_with_any(function, {"operator new", "__rust_", "__rdl_", "__rg_", "__rustc::"})) return Rank::kAllocating;
  if (frame.user && frame.line != 0) return Rank::kUser;
  // Without lines, only its name tells the standard library's code from the program that it was compiled into.
  if (function == "_start" || starts_with_any(function, {"std::", "__gnu_cxx::", "alloc::", "core::", "hashbrown::"}) ||
      starts_with_any(file_name(frame.binary), {"libc.so", "ld-linux", "libstdc++.so", "libc++"})) {
    return Rank::kRuntime;
  }
  return frame.user ? Rank::kUser : Rank::kLibrary;
}

}  // namespace

std::string location_of(const Frame& frame) {
  if (frame.line != 0) return fmt::format("{}:{}", frame.file, frame.line);
  if (!frame.function.empty()) return fmt::format("{} ({})", frame.function, file_name(frame.binary));
  if (!frame.binary.empty()) return fmt::format("{}+{:#x}", file_name(frame.binary), frame.address);
  return frame.address != 0 ? fmt::format("{:#x}", frame.address) : "(unknown)";
}

std::string label_of(const Frame& frame) { return frame.function.empty() ? location_of(frame) : frame.function; }

Sites::Sites(const Recording& recording) {
  std::vector<Rank> ranks(recording.frames.size());
  std::transform(recording.frames.begin(), recording.frames.end(), ranks.begin(), rank_of);
  const auto rank = [&](Stack stack) { return ranks[recording.nodes[stack].frame]; };
  std::map<std::string, SiteId> by_location;
  for (Stack stack = 0; stack < recording.nodes.size(); ++stack) {
    const Node node = recording.nodes[stack];
    if (node.caller != kNoStack && rank(nodes_[node.caller]) > rank(stack)) {
      nodes_.push_back(nodes_[node.caller]);
      ids_.push_back(ids_[node.caller]);
      continue;
    }
    const Frame& frame = recording.frames[node.frame];
    const auto [place, is_new] = by_location.try_emplace(location_of(frame), sites_.size());
    if (is_new) sites_.push_back({place->first, frame.function});
    nodes_.push_back(stack);
    ids_.push_back(place->second);
  }
}

}  // namespace causal::heap
