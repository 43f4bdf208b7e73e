// An out-of-line function, the calls that were inlined into it, and which of them each address belongs to.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "symbols/die.h"

namespace causal::symbols {

class InlineTree {
 public:
  static constexpr int kNone = -1;

  // The function itself comes first, and a caller always before its callees.
  struct Instance {
    Dwarf_Die die{};  // Zero for a function that DWARF does not describe.
    int caller = kNone;
    FileAddress entry{};
  };

  struct Stretch {
    AddressRange range;
    int instance = 0;
  };

  // Throws Malformed.
  explicit InlineTree(Dwarf_Die function);

  // For code that has lines and nothing more.
  explicit InlineTree(AddressRange range);

  const std::vector<Instance>& instances() const { return instances_; }
  int instance_at(FileAddress address) const;

  // All of the function's code, in order, by innermost instance.
  std::vector<Stretch> stretches() const;

 private:
  bool add_instance(Dwarf_Die die, int caller);
  void add_calls(Dwarf_Die scope, int caller, int depth);
  void assign(AddressRange range, int instance);

  std::vector<Instance> instances_;
  std::map<FileAddress, int> owners_;  // Each holds up to the next.
};

}  // namespace causal::symbols
