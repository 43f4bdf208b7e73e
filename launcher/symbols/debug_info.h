// All of a binary's DWARF. Opening reads each unit's first entry; the rest is read when it is asked for.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "symbols/debug_files.h"
#include "symbols/dwarf_file.h"
#include "symbols/function_code.h"

namespace causal::symbols {

class DebugInfo {
 public:
  // The bounds and readable name of a function, from the symbol table.
  struct Outline {
    AddressRange range;
    std::string_view name;
  };

  // Throws Malformed if nothing can be read. A unit that cannot be read costs a warning.
  DebugInfo(const ElfFile& file, Warnings& warnings);

  // Null if no unit covers the address. `outline` is called only for code whose function DWARF does not describe.
  const FunctionCode* function_at(FileAddress address, const std::function<std::optional<Outline>()>& outline);

  // For each unit that has code.
  void for_each_unit(const std::function<void(Dwarf_Die unit)>& visit);

  // Opens the unit's .dwo file, if it has one.
  FunctionIndex functions_of(Dwarf_Die unit);

  const ElfFile& file() const { return file_; }
  SourceFiles& sources() { return sources_; }
  FunctionNames& names() { return names_; }

 private:
  struct Unit {
    Dwarf_Die die;
    std::optional<LineTable> lines;
    std::optional<FunctionIndex> functions;
    bool has_bad_entries = false;
    bool was_reported = false;
  };

  void index_units();
  std::optional<FunctionCode> read_function(Unit& unit, FileAddress address,
                                            const std::function<std::optional<Outline>()>& outline);
  bool attempt(Unit& unit, const std::function<void()>& read);
  void warn_of_unit(std::string_view name, std::string_view reason);

  const ElfFile& file_;
  Warnings& warnings_;
  std::unique_ptr<ElfFile> shared_file_;
  std::unique_ptr<DwarfFile> shared_dwarf_;
  DwarfFile dwarf_;
  SourceFiles sources_;
  FunctionNames names_;
  std::vector<Unit> units_;
  AddressMap<std::uint32_t> unit_ranges_;
  std::deque<FunctionCode> functions_;
  std::map<FileAddress, std::pair<AddressRange, const FunctionCode*>> functions_by_end_;
  int unreadable_units_ = 0;
  bool has_warned_of_split_ = false;
};

}  // namespace causal::symbols
