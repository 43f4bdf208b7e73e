// One unit's part of .debug_line, in DWARF 2 to 5.
//
// libdw is not used for this. It sorts the rows of all sequences together, which mixes a discarded function's rows,
// left at address 0, with those of real code; and it decodes the whole program just to list the files.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "symbols/address.h"
#include "symbols/byte_reader.h"

namespace causal::symbols {

struct LineSections {
  Bytes line;
  Bytes line_str;
  Bytes str;
};

// Holds from its address to that of the next row.
struct LineRow {
  FileAddress address{};
  std::uint32_t line = 0;  // 0 for code that the compiler gives to no line.
  std::uint32_t file : 19 = 0;
  std::uint32_t column : 12 = 0;  // 0 if unknown, or too far right.
  std::uint32_t is_statement : 1 = 0;
};

// In order of address. The last row only marks the end.
using LineSequence = std::vector<LineRow>;

// Throws Malformed.
class LineProgram {
 public:
  // Reads the header alone. `unit_folder` is the unit's DW_AT_comp_dir.
  LineProgram(const LineSections& sections, std::uint64_t offset, std::string_view unit_folder);

  std::size_t file_count() const { return files_.size(); }
  std::string_view file_name(std::size_t index) const { return files_[index].name; }

  // With its folders, not normalised. Empty for the index 0 before DWARF 5.
  std::string file_path(std::size_t index) const;

  std::vector<LineSequence> decode() const;

 private:
  struct Entry {
    std::string_view name;
    std::uint64_t folder = 0;
  };

  void read_old_tables(ByteReader& header, std::string_view unit_folder);
  std::vector<Entry> read_table(ByteReader& header, const LineSections& sections) const;
  std::uint64_t read_offset(ByteReader& reader) const;

  bool has_wide_offsets_ = false;
  std::uint8_t instruction_size_ = 1;
  bool starts_as_statement_ = true;
  std::int8_t line_base_ = 0;
  std::uint8_t line_range_ = 1;
  Bytes operand_counts_;  // Of each standard opcode, from 1.
  std::vector<Entry> folders_;
  std::vector<Entry> files_;
  Bytes opcodes_;
};

}  // namespace causal::symbols
