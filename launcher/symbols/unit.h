// One compilation unit's rows and functions, less those that the linker discarded.
#pragma once

#include <optional>
#include <span>

#include "symbols/address_map.h"
#include "symbols/die.h"
#include "symbols/elf_file.h"
#include "symbols/line_program.h"

namespace causal::symbols {

class LineTable {
 public:
  LineTable() = default;

  // Throws Malformed.
  LineTable(const LineProgram& program, const ElfFile& file);

  // From the row in force at `address` to the end of its sequence. Empty if no sequence holds the address.
  std::span<const LineRow> rows_from(FileAddress address) const;

  std::span<const AddressMap<LineSequence>::Entry> sequences() const { return sequences_.entries(); }

 private:
  AddressMap<LineSequence> sequences_;
};

// Its members throw Malformed.
class FunctionIndex {
 public:
  FunctionIndex(Dwarf_Die unit, const ElfFile& file) : unit_(unit), file_(&file) {}

  std::optional<Dwarf_Die> at(FileAddress address);
  std::vector<Dwarf_Die> all() const;

 private:
  // Most functions lie directly in the unit or in a namespace, where they are found without reading the rest.
  enum class Depth { kNothing, kNamespaces, kEverything };

  void collect(Dwarf_Die scope, Depth depth, int nesting, std::vector<Dwarf_Die>& functions) const;

  Dwarf_Die unit_;
  const ElfFile* file_;
  Depth depth_ = Depth::kNothing;
  AddressMap<Dwarf_Die> functions_;
};

}  // namespace causal::symbols
