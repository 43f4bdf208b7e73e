// The functions, or the variables, that an ELF file's symbol table names.
#pragma once

#include <optional>
#include <string_view>

#include "symbols/address_map.h"
#include "symbols/elf_file.h"

namespace causal::symbols {

struct Symbol {
  std::string_view name;  // Mangled.
  AddressRange range;
};

class SymbolTable {
 public:
  enum class Kind { kFunctions, kVariables };

  // Reads .symtab, or else .dynsym. The file must outlive the table.
  SymbolTable(const ElfFile& file, Kind kind);

  // Of aliases, the one with the fewest leading underscores, and then the shortest: `write`, not `__libc_write`.
  std::optional<Symbol> at(FileAddress address) const;

  template <typename Visitor>
  void for_each(Visitor visit) const {
    for (const auto& entry : symbols_.entries()) visit(Symbol{string_at(names_, entry.value), entry.range});
  }

 private:
  Bytes names_;
  AddressMap<std::uint32_t> symbols_;  // Offsets into names_, whose pages are left untouched until they are needed.
};

}  // namespace causal::symbols
