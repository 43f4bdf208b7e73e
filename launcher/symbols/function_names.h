// The name and the place of definition of the function that a DWARF entry is a copy of.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "symbols/die.h"
#include "symbols/source_files.h"

namespace causal::symbols {

struct FunctionName {
  std::string name;  // A lambda is named for its line, `outer::{lambda:12}`, whichever compiler built it.
  std::string_view file;
  std::uint32_t line = 0;
};

// The entry that all copies of a function, inlined or not, refer to.
Dwarf_Die origin_of(Dwarf_Die function);

class FunctionNames {
 public:
  explicit FunctionNames(SourceFiles& files) : files_(files) {}

  // The result lives as long as this object. Throws Malformed.
  const FunctionName& of(Dwarf_Die function);

 private:
  FunctionName describe(Dwarf_Die function);
  void locate(Dwarf_Die die, FunctionName& result);
  std::string qualifier(const std::vector<Dwarf_Die>& scopes);
  std::vector<Dwarf_Die> enclosing_scopes(Dwarf_Die die);

  SourceFiles& files_;
  std::unordered_map<const void*, FunctionName> names_;
  std::unordered_map<const void*, std::vector<Dwarf_Die>> children_;  // DWARF has no links to parents.
};

}  // namespace causal::symbols
