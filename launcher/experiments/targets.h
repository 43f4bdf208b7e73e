// The things that a run can speed up, each with the code that belongs to it.
#pragma once

#include <map>
#include <vector>

#include "profile/records.h"
#include "session/layout.h"

namespace causal::experiments {

enum class TargetId : std::uint32_t {};

// The targets that one sample counts for. Sets are interned: many samples share one.
enum class TargetSet : std::uint32_t { kEmpty };

class Targets {
 public:
  Targets() { intern({}); }

  TargetId find_or_add(const profile::Target& target);
  void add_code(TargetId id, session::CodeRange range);

  std::size_t size() const { return entries_.size(); }
  const profile::Target& operator[](TargetId id) const { return entries_[static_cast<std::size_t>(id)].target; }
  // Sorted and disjoint.
  const std::vector<session::CodeRange>& code(TargetId id);

  TargetSet intern(std::vector<TargetId> members);
  const std::vector<TargetId>& members(TargetSet set) const { return *sets_[static_cast<std::size_t>(set)]; }

 private:
  struct Entry {
    profile::Target target;
    std::vector<session::CodeRange> code;
    bool is_sorted = true;
  };

  std::vector<Entry> entries_;
  std::map<std::pair<profile::TargetKind, std::string>, TargetId> ids_;
  std::map<std::vector<TargetId>, TargetSet> set_ids_;
  std::vector<const std::vector<TargetId>*> sets_;
};

// As a profile spells it; empty for kNone.
const char* name_of(session::WaitClass wait);
session::WaitClass wait_class_named(const std::string& name);

}  // namespace causal::experiments
