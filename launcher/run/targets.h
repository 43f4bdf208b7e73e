// The things that a run can speed up, each with the code that belongs to it.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "profile/profile.h"
#include "protocol/layout.h"

namespace causal::run {

using profile::TargetId;

// By how much a slice speeds up one target.
struct Dose {
  TargetId target{};
  double speedup = 0;
};

// The targets that one sample counts for. Sets are interned: many samples share one.
enum class TargetSet : std::uint32_t { kEmpty };

class Targets {
 public:
  Targets() { intern({}); }

  TargetId find_or_add(const profile::Target& target);
  void add_code(TargetId id, protocol::CodeRange range);

  std::size_t size() const { return entries_.size(); }
  const profile::Target& operator[](TargetId id) const { return entries_[static_cast<std::size_t>(id)].target; }
  // Sorted and disjoint.
  const std::vector<protocol::CodeRange>& code(TargetId id);

  // Those that the user named, as far as they have been found.
  const std::set<TargetId>& fixed() const { return fixed_; }
  void fix(TargetId id) { fixed_.insert(id); }

  TargetSet intern(std::vector<TargetId> members);
  const std::vector<TargetId>& members(TargetSet set) const { return *sets_[static_cast<std::size_t>(set)]; }

 private:
  struct Entry {
    profile::Target target;
    std::vector<protocol::CodeRange> code;
    bool is_sorted = true;
  };

  std::vector<Entry> entries_;
  std::set<TargetId> fixed_;
  std::map<std::pair<profile::TargetKind, std::string>, TargetId> ids_;
  std::map<std::vector<TargetId>, TargetSet> set_ids_;
  std::vector<const std::vector<TargetId>*> sets_;
};

// As a profile spells it; empty for kNone.
const char* name_of(protocol::WaitClass wait);
protocol::WaitClass wait_class_named(const std::string& name);

}  // namespace causal::run
