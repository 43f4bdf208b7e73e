#include "symbols/inline_tree.h"

namespace causal::symbols {

InlineTree::InlineTree(Dwarf_Die function) {
  if (!add_instance(function, kNone)) throw Malformed("a function has no code");
  add_calls(function, 0, 0);
}

InlineTree::InlineTree(AddressRange range) : instances_{{.entry = range.begin}} { assign(range, 0); }

bool InlineTree::add_instance(Dwarf_Die die, int caller) {
  const int index = static_cast<int>(instances_.size());
  std::optional<FileAddress> first;
  for_each_range(die, [&](AddressRange range) {
    if (caller != kNone && instance_at(range.begin) == kNone) return;
    if (!first) first = range.begin;
    assign(range, index);
  });
  if (!first) return false;
  Dwarf_Addr entry = 0;
  const bool has_entry = dwarf_entrypc(&die, &entry) == 0 && instance_at(FileAddress{entry}) != kNone;
  instances_.push_back({die, caller, has_entry ? FileAddress{entry} : *first});
  return true;
}

void InlineTree::add_calls(Dwarf_Die scope, int caller, int depth) {
  if (depth > kDeepestNesting) throw Malformed("its scopes nest too deeply");
  for_each_child(scope, [&](Dwarf_Die child) {
    const int tag = tag_of(child);
    if (tag == DW_TAG_inlined_subroutine) {
      if (add_instance(child, caller)) add_calls(child, static_cast<int>(instances_.size()) - 1, depth + 1);
    } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block) {
      add_calls(child, caller, depth + 1);
    }
  });
}

void InlineTree::assign(AddressRange range, int instance) {
  const int after = instance_at(range.end);
  owners_.erase(owners_.lower_bound(range.begin), owners_.upper_bound(range.end));
  owners_.emplace(range.begin, instance);
  owners_.emplace(range.end, after);
}

int InlineTree::instance_at(FileAddress address) const {
  const auto next = owners_.upper_bound(address);
  return next == owners_.begin() ? kNone : std::prev(next)->second;
}

std::vector<InlineTree::Stretch> InlineTree::stretches() const {
  std::vector<Stretch> result;
  for (auto owner = owners_.begin(); owner != owners_.end(); ++owner) {
    if (owner->second != kNone) result.push_back({{owner->first, std::next(owner)->first}, owner->second});
  }
  return result;
}

}  // namespace causal::symbols
