// The paths of source files, which DWARF gives as numbers in each unit's own table.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "symbols/dwarf_file.h"
#include "symbols/line_program.h"

namespace causal::symbols {

// Normalises each distinct path once. Its views live as long as it does.
class PathPool {
 public:
  std::string_view normalised(std::string path);

 private:
  std::unordered_map<std::string, std::string> paths_;
};

class FileTable {
 public:
  FileTable(LineProgram program, PathPool& pool)
      : program_(std::move(program)), pool_(&pool), paths_(program_.file_count()) {}

  const LineProgram& program() const { return program_; }

  // Empty for an index that the table lacks.
  std::string_view path(std::uint64_t index);

 private:
  LineProgram program_;
  PathPool* pool_;
  std::vector<std::string_view> paths_;
};

class SourceFiles {
 public:
  SourceFiles(const DwarfFile& main, const DwarfFile* shared) : main_(main), shared_(shared) {}

  // A unit in a .dwo file uses the table of its skeleton.
  void add_split_unit(Dwarf_CU* unit, Dwarf_CU* skeleton) { skeletons_[unit] = skeleton; }

  // Read afresh, for a pass over all units that should leave no memory behind. Empty if the unit has no line table.
  // Both throw Malformed.
  std::optional<FileTable> read_table(Dwarf_CU* unit);
  FileTable* table(Dwarf_CU* unit);

  std::string_view path(Dwarf_CU* unit, std::uint64_t index);

 private:
  const DwarfFile& main_;
  const DwarfFile* shared_;
  PathPool pool_;
  std::unordered_map<Dwarf_CU*, Dwarf_CU*> skeletons_;
  std::unordered_map<Dwarf_CU*, std::optional<FileTable>> tables_;
};

}  // namespace causal::symbols
