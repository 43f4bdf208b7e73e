#include "symbols/symbol_table.h"

#include <elf.h>

namespace causal::symbols {
namespace {

const Section* find_table(const ElfFile& file) {
  for (const std::uint32_t type : {SHT_SYMTAB, SHT_DYNSYM}) {
    for (const Section& section : file.sections()) {
      if (section.type == type && section.link < file.sections().size()) return &section;
    }
  }
  return nullptr;
}

bool is_of_kind(const Elf64_Sym& symbol, SymbolTable::Kind kind) {
  const int type = ELF64_ST_TYPE(symbol.st_info);
  return kind == SymbolTable::Kind::kVariables ? type == STT_OBJECT : type == STT_FUNC || type == STT_GNU_IFUNC;
}

auto obscurity(std::string_view name) { return std::pair(name.find_first_not_of('_'), name.size()); }

}  // namespace

SymbolTable::SymbolTable(const ElfFile& file, Kind kind) {
  const Section* table = find_table(file);
  if (table == nullptr) return;
  names_ = file.sections()[table->link].bytes;
  std::vector<AddressMap<std::uint32_t>::Entry> entries;
  for (ByteReader reader(table->bytes); reader.rest().size() >= sizeof(Elf64_Sym);) {
    const auto symbol = reader.read<Elf64_Sym>();
    if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx == SHN_ABS || !is_of_kind(symbol, kind)) continue;
    entries.push_back({range_of(FileAddress{symbol.st_value}, symbol.st_size), symbol.st_name});
  }
  symbols_ = AddressMap<std::uint32_t>(std::move(entries));
}

std::optional<Symbol> SymbolTable::at(FileAddress address) const {
  const auto* found = symbols_.find(address);
  if (found == nullptr) return std::nullopt;
  Symbol best{string_at(names_, found->value), found->range};
  for (const auto& alias : symbols_.beginning_at(found->range.begin)) {
    const std::string_view name = string_at(names_, alias.value);
    if (alias.range == best.range && obscurity(name) < obscurity(best.name)) best.name = name;
  }
  return best;
}

}  // namespace causal::symbols
