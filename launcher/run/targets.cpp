#include "run/targets.h"

#include <algorithm>
#include <cmath>

namespace causal::run {
namespace {

constexpr const char* kWaitNames[] = {"", "sleep", "file-io", "network", "timeout"};

}  // namespace

double largest_speedup(std::span<const Dose> doses) {
  return doses.empty() ? 0
                       : std::ranges::max(doses, {}, [](const Dose& dose) { return std::abs(dose.speedup); }).speedup;
}

TargetId Targets::find_or_add(const profile::Target& target) {
  const auto [entry, is_new] = ids_.try_emplace({target.kind, target.location}, static_cast<TargetId>(entries_.size()));
  if (is_new) entries_.push_back({target, target.kind == profile::TargetKind::kCall});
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

void Targets::fix(TargetId id) {
  reveal(id);
  if (group_) group_->parts.insert(id);
  fixed_.insert(group_ ? group_->id : id);
}

void Targets::begin_group(const std::string& name, bool needs_caller) {
  group_ = {find_or_add({profile::TargetKind::kGroup, name}), needs_caller};
}

const char* name_of(protocol::WaitClass wait) { return kWaitNames[static_cast<std::size_t>(wait)]; }

protocol::Match match_of(profile::TargetKind kind) {
  using profile::TargetKind;
  using protocol::Match;
  switch (kind) {
    case TargetKind::kFunction:
    case TargetKind::kCall: return Match::kAnyFrame;
    case TargetKind::kWait: return Match::kWait;
    case TargetKind::kThread: return Match::kThread;
    case TargetKind::kProcess: return Match::kProcess;
    case TargetKind::kBinary: return Match::kBinary;
    default: return Match::kOwner;
  }
}

}  // namespace causal::run
