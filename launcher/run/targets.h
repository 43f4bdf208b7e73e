// The things that a run can speed up, each with the code that belongs to it.
#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "profile/profile.h"
#include "protocol/layout.h"

namespace causal::run {

using profile::TargetId;

// By how much a slice speeds up one target. A negative speedup really slows it. One slice does not have both.
struct Dose {
  TargetId target{};
  double speedup = 0;
};

// The one that is furthest from 0, or else 0.
double largest_speedup(std::span<const Dose> doses);

class Targets {
 public:
  TargetId find_or_add(const profile::Target& target);
  void add_code(TargetId id, protocol::CodeRange range);

  std::size_t size() const { return entries_.size(); }
  const profile::Target& operator[](TargetId id) const { return entries_[static_cast<std::size_t>(id)].target; }
  // Sorted and disjoint.
  const std::vector<protocol::CodeRange>& code(TargetId id);

  // Any line may turn out to be a call, so each has a target of that kind. It stays hidden until it is seen to call.
  bool is_hidden(TargetId id) const { return entries_[static_cast<std::size_t>(id)].is_hidden; }
  void reveal(TargetId id) { entries_[static_cast<std::size_t>(id)].is_hidden = false; }

  // Those that the user named, as far as they have been found; or else their group.
  const std::set<TargetId>& fixed() const { return fixed_; }
  void fix(TargetId id);

  // Targets that are sped up as one. The group's own code is that of the caller through which they must be reached.
  struct Group {
    TargetId id{};
    bool needs_caller = false;
    std::set<TargetId> parts;
  };
  // The targets that are fixed from now on become its parts.
  void begin_group(const std::string& name, bool needs_caller);
  const std::optional<Group>& group() const { return group_; }

 private:
  struct Entry {
    profile::Target target;
    bool is_hidden = false;
    std::vector<protocol::CodeRange> code;
    bool is_sorted = true;
  };

  std::vector<Entry> entries_;
  std::set<TargetId> fixed_;
  std::map<std::pair<profile::TargetKind, std::string>, TargetId> ids_;
  std::optional<Group> group_;
};

// As a profile spells it; empty for kNone.
const char* name_of(protocol::WaitClass wait);

// How the runtime tells whether a sample is in a target of this kind.
protocol::Match match_of(profile::TargetKind kind);

}  // namespace causal::run
