#include "tools/heap/wrappers.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

namespace causal::heap {
namespace {

// For a function whose name says nothing.
constexpr std::size_t kCallersOfPlainWrapper = 3;

struct Allocated {
  double bytes = 0;
  double blocks = 0;

  void operator+=(const Allocated& more) { bytes += more.bytes, blocks += more.blocks; }
};

struct Use {
  std::map<std::uint32_t, Allocated> by_call;  // By the frame of the caller.
  std::set<std::string_view> callers;
  std::set<std::uint32_t> own_lines;
  bool does_more = false;  // It also calls functions that allocate for themselves.

  std::size_t different_sizes() const {
    std::set<long long> sizes;
    for (const auto& [frame, allocated] : by_call)
      sizes.insert(std::llround(1024 * allocated.bytes / allocated.blocks));
    return sizes.size();
  }
};

enum class Naming { kPlain, kAlloc, kMalloc };

Naming naming_of(std::string_view function) {
  function = function.substr(0, function.find('<', 1));
  if (const std::size_t colons = function.rfind("::"); colons != std::string_view::npos)
    function.remove_prefix(colons + 2);
  std::string name(function);
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  for (const char* word : {"malloc", "calloc", "realloc", "memalign", "strdup", "strndup", "memdup"}) {
    if (name.find(word) != std::string::npos) return Naming::kMalloc;
  }
  return name.find("alloc") != std::string::npos ? Naming::kAlloc : Naming::kPlain;
}

// What each stack has allocated by itself. An earlier peak takes some back, which is not counted.
std::vector<Allocated> allocated_by_stack(const Recording& recording) {
  std::vector<Allocated> allocated(recording.nodes.size());
  for (const Process& process : recording.processes) {
    for (const Snapshot& snapshot : process.snapshots) {
      for (const auto& [stack, change] : snapshot.changes) {
        if (change[kAllocatedBlocks] > 0)
          allocated[stack] +=
              {static_cast<double>(change[kAllocatedBytes]), static_cast<double>(change[kAllocatedBlocks])};
      }
    }
  }
  return allocated;
}

// Of the functions that reach the allocator at once, or through functions whose names say that they allocate.
std::map<std::string_view, Use> uses_of(const Recording& recording) {
  std::vector<bool> passes_on;
  passes_on.reserve(recording.frames.size());
  for (const Frame& frame : recording.frames)
    passes_on.push_back(is_allocating(frame) || naming_of(frame.function) != Naming::kPlain);
  std::vector<Allocated> direct = allocated_by_stack(recording);
  std::vector<bool> does_more(direct.size());
  std::map<std::string_view, Use> uses;
  for (std::size_t stack = direct.size(); stack-- > 1;) {
    const Node node = recording.nodes[stack];
    const std::uint32_t call = recording.nodes[node.caller].frame;
    const std::string& function = recording.frames[node.frame].function;
    if (passes_on[node.frame]) direct[node.caller] += direct[stack];
    if (!passes_on[node.frame]) does_more[node.caller] = true;
    if (function.empty()) continue;
    Use& use = uses[function];
    use.does_more = use.does_more || does_more[stack];
    if (direct[stack].blocks == 0 || node.caller == kNoStack || recording.frames[call].function == function) continue;
    use.by_call[call] += direct[stack];
    use.callers.insert(recording.frames[call].function);
    use.own_lines.insert(recording.frames[node.frame].line);
  }
  return uses;
}

bool is_wrapper(std::string_view function, const Use& use) {
  switch (naming_of(function)) {
    case Naming::kMalloc: return use.by_call.size() > 1;
    case Naming::kAlloc: return use.different_sizes() > 1;
    default:
      return !use.does_more && use.own_lines.size() == 1 && use.callers.size() >= kCallersOfPlainWrapper &&
             use.different_sizes() >= kCallersOfPlainWrapper;
  }
}

}  // namespace

bool is_allocating(const Frame& frame) {
  std::string_view function = frame.function;
  if (function.starts_with('<')) function.remove_prefix(1);
  return std::ranges::any_of(std::array{"operator new", "__rust_", "__rdl_", "__rg_", "__rustc::"},
                             [&](const char* prefix) { return function.starts_with(prefix); });
}

std::set<std::string> find_wrappers(const Recording& recording) {
  const std::map<std::string_view, Use> uses = uses_of(recording);
  std::set<std::string> wrappers;
  // The inner layers of a wrapper have that wrapper as their only caller.
  const auto is_known = [&](std::string_view caller) { return wrappers.contains(std::string(caller)); };
  for (bool found_more = true; std::exchange(found_more, false);) {
    for (const auto& [function, use] : uses) {
      if (use.callers.empty() || is_known(function)) continue;
      const bool is_layer = naming_of(function) != Naming::kPlain && std::ranges::all_of(use.callers, is_known);
      if (is_layer || is_wrapper(function, use)) found_more = wrappers.emplace(function).second;
    }
  }
  return wrappers;
}

}  // namespace causal::heap
