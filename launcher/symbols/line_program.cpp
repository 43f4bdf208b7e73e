#include "symbols/line_program.h"

#include <dwarf.h>

#include <algorithm>

namespace causal::symbols {
namespace {

constexpr std::uint64_t kFileLimit = (1 << 19) - 1;  // The widths of LineRow's fields.
constexpr std::uint64_t kColumnLimit = (1 << 12) - 1;

// The registers of DWARF's line machine, and the sequences that it has made.
struct LineMachine {
  explicit LineMachine(bool statement) : starts_as_statement(statement), is_statement(statement) {}

  void add_row() {
    // An address that falls has wrapped around from a discarded function's -1.
    is_ordered = is_ordered && (rows.empty() || rows.back().address <= address);
    rows.push_back({address, line, static_cast<std::uint32_t>(std::min(file, kFileLimit)),
                    static_cast<std::uint32_t>(column <= kColumnLimit ? column : 0), is_statement});
  }

  void end_sequence() {
    add_row();
    if (is_ordered && rows.size() > 1) sequences.push_back(std::move(rows));
    rows.clear();
    address = {};
    file = line = 1;
    column = 0;
    is_statement = starts_as_statement;
    is_ordered = true;
  }

  void run_extended(ByteReader operation) {
    const auto opcode = operation.read<std::uint8_t>();
    if (opcode == DW_LNE_end_sequence) end_sequence();
    if (opcode == DW_LNE_set_address) address = operation.read<FileAddress>();
  }

  const bool starts_as_statement;
  FileAddress address{};
  std::uint64_t file = 1;
  std::uint32_t line = 1;
  std::uint64_t column = 0;
  bool is_statement;
  bool is_ordered = true;
  LineSequence rows;
  std::vector<LineSequence> sequences;
};

void prepend_folder(std::string_view folder, std::string& path) {
  if (!path.starts_with('/') && !folder.empty()) path.insert(0, 1, '/').insert(0, folder);
}

}  // namespace

LineProgram::LineProgram(const LineSections& sections, std::uint64_t offset, std::string_view unit_folder) {
  ByteReader section(sections.line, offset);
  std::uint64_t length = section.read<std::uint32_t>();
  has_wide_offsets_ = length == UINT32_MAX;
  if (has_wide_offsets_) length = section.read<std::uint64_t>();
  ByteReader unit(section.take(length));
  const auto version = unit.read<std::uint16_t>();
  if (version < 2 || version > 5) throw Malformed("its line table has the unknown version " + std::to_string(version));
  if (version >= 5) unit.take(2);  // The sizes of an address and of a segment selector.
  ByteReader header(unit.take(read_offset(unit)));
  opcodes_ = unit.rest();

  instruction_size_ = header.read<std::uint8_t>();
  if (version >= 4) header.take(1);  // Operations per instruction, which only VLIW processors need.
  starts_as_statement_ = header.read<std::uint8_t>() != 0;
  line_base_ = header.read<std::int8_t>();
  line_range_ = header.read<std::uint8_t>();
  const auto first_special_opcode = header.read<std::uint8_t>();
  if (line_range_ == 0 || first_special_opcode == 0) throw Malformed("its line table has an impossible header");
  operand_counts_ = header.take(first_special_opcode - 1);
  if (version < 5) {
    read_old_tables(header, unit_folder);
  } else {
    folders_ = read_table(header, sections);
    files_ = read_table(header, sections);
  }
}

std::uint64_t LineProgram::read_offset(ByteReader& reader) const {
  return has_wide_offsets_ ? reader.read<std::uint64_t>() : reader.read<std::uint32_t>();
}

void LineProgram::read_old_tables(ByteReader& header, std::string_view unit_folder) {
  folders_.push_back({unit_folder});
  for (auto name = header.read_string(); !name.empty(); name = header.read_string()) folders_.push_back({name});
  files_.emplace_back();
  for (auto name = header.read_string(); !name.empty(); name = header.read_string()) {
    files_.push_back({name, header.read_uleb()});
    header.read_uleb();  // The file's time and size.
    header.read_uleb();
  }
}

std::vector<LineProgram::Entry> LineProgram::read_table(ByteReader& header, const LineSections& sections) const {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> fields(header.read<std::uint8_t>());
  for (auto& [content, form] : fields) {
    content = header.read_uleb();
    form = header.read_uleb();
  }
  const std::uint64_t count = header.read_uleb();
  if (count > header.rest().size()) throw Malformed("its line table lists more files than it holds");
  std::vector<Entry> entries(count);
  for (Entry& entry : entries) {
    for (const auto& [content, form] : fields) {
      std::string_view text;
      std::uint64_t number = 0;
      switch (form) {
        case DW_FORM_string: text = header.read_string(); break;
        case DW_FORM_line_strp: text = string_at(sections.line_str, read_offset(header)); break;
        case DW_FORM_strp: text = string_at(sections.str, read_offset(header)); break;
        case DW_FORM_udata: number = header.read_uleb(); break;
        case DW_FORM_data1: number = header.read<std::uint8_t>(); break;
        case DW_FORM_data2: number = header.read<std::uint16_t>(); break;
        case DW_FORM_data4: number = header.read<std::uint32_t>(); break;
        case DW_FORM_data8: number = header.read<std::uint64_t>(); break;
        case DW_FORM_data16: header.take(16); break;
        case DW_FORM_block: header.take(header.read_uleb()); break;
        default: throw Malformed("its line table has the unknown form " + std::to_string(form));
      }
      if (content == DW_LNCT_path) entry.name = text;
      if (content == DW_LNCT_directory_index) entry.folder = number;
    }
  }
  return entries;
}

std::string LineProgram::file_path(std::size_t index) const {
  const Entry& file = files_[index];
  std::string path(file.name);
  if (path.empty() || file.folder >= folders_.size()) return path;
  prepend_folder(folders_[file.folder].name, path);
  if (file.folder != 0) prepend_folder(folders_[0].name, path);
  return path;
}

std::vector<LineSequence> LineProgram::decode() const {
  LineMachine machine(starts_as_statement_);
  const auto step = [&](std::uint64_t count) { machine.address = advance(machine.address, count * instruction_size_); };
  const auto first_special = static_cast<std::uint32_t>(operand_counts_.size() + 1);
  for (ByteReader reader(opcodes_); !reader.done();) {
    const std::uint32_t opcode = reader.read<std::uint8_t>();
    if (opcode >= first_special) {
      step((opcode - first_special) / line_range_);
      machine.line += line_base_ + (opcode - first_special) % line_range_;
      machine.add_row();
      continue;
    }
    switch (opcode) {
      case 0: machine.run_extended(ByteReader(reader.take(reader.read_uleb()))); break;
      case DW_LNS_copy: machine.add_row(); break;
      case DW_LNS_advance_pc: step(reader.read_uleb()); break;
      case DW_LNS_advance_line: machine.line += static_cast<std::uint32_t>(reader.read_sleb()); break;
      case DW_LNS_set_file: machine.file = reader.read_uleb(); break;
      case DW_LNS_set_column: machine.column = reader.read_uleb(); break;
      case DW_LNS_negate_stmt: machine.is_statement = !machine.is_statement; break;
      case DW_LNS_const_add_pc: step((UINT8_MAX - first_special) / line_range_); break;
      case DW_LNS_fixed_advance_pc: machine.address = advance(machine.address, reader.read<std::uint16_t>()); break;
      default:
        for (int i = 0; i < operand_counts_[opcode - 1]; ++i) reader.read_uleb();
    }
  }
  return std::move(machine.sequences);
}

}  // namespace causal::symbols
