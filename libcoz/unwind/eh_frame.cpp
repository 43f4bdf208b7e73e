#include "unwind/eh_frame.h"

#include "unwind/byte_cursor.h"
#include "unwind/call_frame_program.h"

namespace causal::unwind {
namespace {

using Image = std::span<const std::uint8_t>;

// The address of the last FDE that starts at or before `address`, or 0.
std::uintptr_t search_index(Image image, std::uintptr_t header, std::uintptr_t address) {
  constexpr std::uint8_t kOffsetsFromHeader = 0x3b;  // The one table encoding that linkers write.
  constexpr std::size_t kRowSize = 8;
  ByteCursor table = ByteCursor::at(image, header);
  const std::uint8_t version = table.byte();
  const std::uint8_t section_encoding = table.byte();
  const std::uint8_t count_encoding = table.byte();
  if (version != 1 || table.byte() != kOffsetsFromHeader) return 0;
  table.encoded_value(section_encoding);
  std::uint64_t high = table.encoded_value(count_encoding);
  if (high > table.size() / kRowSize) return 0;

  std::uintptr_t found = 0;
  for (std::uint64_t low = 0; low < high;) {
    const std::uint64_t middle = low + (high - low) / 2;
    ByteCursor row = table;
    row.take(middle * kRowSize);
    if (header + row.encoded_value(kOffsetsFromHeader) <= address) {
      found = header + row.encoded_value(kOffsetsFromHeader);
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return found;
}

ByteCursor record_at(Image image, std::uintptr_t address) {
  ByteCursor cursor = ByteCursor::at(image, address);
  const auto length = cursor.read<std::uint32_t>();
  return cursor.take(length);
}

struct Cie {
  CallFrameProgram program;
  bool has_augmentation_data = false;
  bool is_signal_frame = false;
};

bool read_augmentation(ByteCursor letters, ByteCursor data, Cie& cie) {
  while (const std::uint8_t letter = letters.byte()) {
    switch (letter) {
      case 'R': cie.program.address_encoding = data.byte(); break;
      case 'P': data.encoded_value(data.byte()); break;
      case 'L': data.byte(); break;
      case 'S': cie.is_signal_frame = true; break;
      case 'B':
      case 'G': break;  // arm64's signing key and memory tags.
      default: return false;
    }
  }
  return !data.failed();
}

bool read_cie(ByteCursor record, Cie& cie) {
  if (record.read<std::uint32_t>() != 0) return false;
  const std::uint8_t version = record.byte();
  if (version != 1 && version != 3) return false;
  ByteCursor letters = record;
  while (record.byte() != 0) {
  }
  cie.program.code_alignment = record.uleb();
  cie.program.data_alignment = record.sleb();
  cie.program.return_register = version == 1 ? record.byte() : record.uleb();
  if (const std::uint8_t first = letters.byte(); first != 0) {
    cie.has_augmentation_data = true;
    if (first != 'z' || !read_augmentation(letters, record.take(record.uleb()), cie)) return false;
  }
  cie.program.initial_instructions = record;
  return !record.failed();
}

}  // namespace

std::optional<TableRule> find_frame_rule(Image image, std::uintptr_t header, std::uintptr_t address) {
  ByteCursor fde = record_at(image, search_index(image, header, address));
  const std::uintptr_t pointer_place = fde.address();
  Cie cie;
  if (!read_cie(record_at(image, pointer_place - fde.read<std::uint32_t>()), cie)) return std::nullopt;

  CallFrameProgram& program = cie.program;
  program.start = fde.encoded_address(program.address_encoding);
  const std::uint64_t size = fde.encoded_value(program.address_encoding);
  if (cie.has_augmentation_data) fde.take(fde.uleb());
  if (fde.failed() || address - program.start >= size) return std::nullopt;
  if (cie.is_signal_frame) return TableRule{{.kind = FrameRule::kSignal}};
  program.instructions = fde;
  bool is_bare = true;
  while (is_bare && !fde.empty()) is_bare = fde.byte() == 0;
  return TableRule{rule_at(program, address), is_bare};
}

}  // namespace causal::unwind
