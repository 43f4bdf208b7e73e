#include "run/targets.h"

#include <algorithm>

namespace causal::run {
namespace {

constexpr const char* kWaitNames[] = {"", "sleep", "file-io", "network", "timeout"};

}  // namespace

TargetId Targets::find_or_add(const profile::Target& target) {
  const auto [entry, is_new] = ids_.try_emplace({target.kind, target.location}, static_cast<TargetId>(entries_.size()));
  if (is_new) entries_.push_back({target});
  return entry->second;
}

void Targets::add_code(TargetId id, protocol::CodeRange range) {
  Entry& entry = entries_[static_cast<std::size_t>(id)];
  if (!entry.code.empty() && entry.code.back().end == range.begin) {
    entry.code.back().end = range.end;
  } else {
    entry.code.push_back(range);
  }
  entry.is_sorted = false;
}

const std::vector<protocol::CodeRange>& Targets::code(TargetId id) {
  Entry& entry = entries_[static_cast<std::size_t>(id)];
  if (entry.is_sorted) return entry.code;
  std::sort(entry.code.begin(), entry.code.end(), [](const auto& a, const auto& b) { return a.begin < b.begin; });
  std::vector<protocol::CodeRange> merged;
  for (const protocol::CodeRange& range : entry.code) {
    if (merged.empty() || merged.back().end < range.begin) merged.push_back(range);
    merged.back().end = std::max(merged.back().end, range.end);
  }
  entry.code = std::move(merged);
  entry.is_sorted = true;
  return entry.code;
}

TargetSet Targets::intern(std::vector<TargetId> members) {
  std::sort(members.begin(), members.end());
  members.erase(std::unique(members.begin(), members.end()), members.end());
  const auto [entry, is_new] = set_ids_.try_emplace(std::move(members), static_cast<TargetSet>(sets_.size()));
  if (is_new) sets_.push_back(&entry->first);
  return entry->second;
}

const char* name_of(protocol::WaitClass wait) { return kWaitNames[static_cast<std::size_t>(wait)]; }

protocol::WaitClass wait_class_named(const std::string& name) {
  const auto* found = std::find(std::begin(kWaitNames), std::end(kWaitNames), name);
  return found == std::end(kWaitNames) ? protocol::WaitClass::kNone
                                       : static_cast<protocol::WaitClass>(found - kWaitNames);
}

}  // namespace causal::run
