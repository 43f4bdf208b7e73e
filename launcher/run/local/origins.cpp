#include "run/local/origins.h"

#include <algorithm>
#include <cstring>

#include "profile/target.h"

namespace causal::run {
namespace {

using profile::TargetKind;
using Role = profile::Frame::Role;

// A program may give each thread a name of its own, or scribble on the samples.
constexpr std::size_t kMostKnown = 20'000;
// A thread with no name takes that of its outermost function in scope, if one of so many samples has such a function.
constexpr int kSamplesToName = 8;
constexpr const char* kUnnamed = "unnamed";

// A thread may be named without its process, and a library without its folder or its version.
bool names(const Place& place, const profile::Target& target) {
  if (place.kind != target.kind) return false;
  const std::string_view location = target.location;
  if (target.kind == TargetKind::kThread) {
    const std::string_view name = location.substr(location.find(':') + 1);
    return place.text == location || place.text == name || pool_name(place.text) == name;
  }
  const std::string_view name = profile::base_name(location);
  return place.text == location || profile::base_name(place.text) == name || name.starts_with(place.text + '.');
}

}  // namespace

std::string pool_name(std::string_view thread_name) {
  const std::size_t last = thread_name.find_last_not_of("0123456789-_#:./ ");
  return std::string(last == std::string_view::npos ? thread_name : thread_name.substr(0, last + 1));
}

std::string Origins::path_of(protocol::ModuleId module) {
  const OpenBinary* file = code_.module(module);
  return file != nullptr && !file->path.empty() ? file->path : "unknown";
}

// `name` gives the target's location, or nothing if it is too soon to tell.
template <class Name>
const Origins::Known& Origins::look_up(const protocol::Sample& sample, TargetKind kind, Name name) {
  static const Known nothing;
  const protocol::CodeRange range = range_of(sample, match_of(kind));
  if (const auto found = known_.find({kind, range.begin}); found != known_.end()) return found->second;
  const std::optional<std::string> location = known_.size() < kMostKnown ? name() : std::optional<std::string>();
  if (!location) return nothing;
  Known& known = known_[{kind, range.begin}];
  known.frame = code_.intern({kind == TargetKind::kThread ? Role::kThread : Role::kProcess, *location});
  if (!options_.has_kind(kind)) return known;
  known.target = targets_.find_or_add({kind, *location});
  targets_.add_code(*known.target, range);
  for (const Place& place : options_.fixed) {
    if (!names(place, targets_[*known.target])) continue;
    targets_.fix(*known.target);
    found_places_.insert(place.text);
  }
  return known;
}

Origin Origins::find(const protocol::Sample& sample, std::span<const profile::Frame* const> stack) {
  using Location = std::optional<std::string>;
  const auto process_name = [&] { return std::string(profile::base_name(path_of(sample.program))); };
  const auto thread_name = [&]() -> Location {
    const char* given = sample.thread_kind.name;
    if (given[0] != '\0') return pool_name({given, strnlen(given, sizeof sample.thread_kind.name)});
    if (sample.thread.thread == sample.thread.process) return "main";
    const auto outermost = std::ranges::find_if(
        stack, [](const profile::Frame* frame) { return frame->is_in_scope() && !frame->function.empty(); });
    if (outermost != stack.end()) return (*outermost)->function;
    return ++nameless_samples_[sample.thread_kind.key % kMostKnown] < kSamplesToName ? Location() : kUnnamed;
  };
  const Known& process = look_up(sample, TargetKind::kProcess, [&] { return Location(process_name()); });
  const Known& thread = look_up(sample, TargetKind::kThread, [&] {
    const Location name = thread_name();
    return name ? Location(process_name() + ':' + *name) : name;
  });
  Origin origin{
      process.frame != nullptr ? process.frame : code_.intern({Role::kProcess, kUnnamed}),
      thread.frame != nullptr ? thread.frame : code_.intern({Role::kThread, process_name() + ':' + kUnnamed})};
  if (sample.depth == 0) return origin;  // The runtime gives such time to no target.

  const Known& binary = look_up(sample, TargetKind::kBinary, [&] { return Location(path_of(sample.binary)); });
  const Known& wait = look_up(sample, TargetKind::kWait, [&] {
    return sample.wait != protocol::WaitClass::kNone ? Location(name_of(sample.wait)) : Location();
  });
  for (const Known* known : {&process, &thread, &binary, &wait}) {
    if (known->target) origin.targets.push_back(*known->target);
  }
  return origin;
}

}  // namespace causal::run
