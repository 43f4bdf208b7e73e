#include "symbols/eh_frame_index.h"

#include <dwarf.h>
#include <elf.h>

namespace causal::symbols {
namespace {

// The one layout that linkers write.
struct IndexHeader {
  std::uint8_t version;
  std::uint8_t pointer_encoding;
  std::uint8_t count_encoding;
  std::uint8_t table_encoding;
  std::int32_t pointer;
  std::uint32_t count;
};

struct IndexEntry {
  std::int32_t function;  // Both are relative to the header.
  std::int32_t description;
};

struct Description {
  std::uint32_t length;
  std::uint32_t common_entry;
  std::int32_t function;  // Relative to this field.
  std::uint32_t size;
};

}  // namespace

std::optional<AddressRange> eh_frame_range(const ElfFile& file, FileAddress address) try {
  const Segment* index = file.find_segment(PT_GNU_EH_FRAME);
  if (index == nullptr) return std::nullopt;
  ByteReader reader(index->bytes);
  const auto header = reader.read<IndexHeader>();
  if (header.version != 1 || header.count_encoding != DW_EH_PE_udata4 ||
      header.table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4) || header.count == 0) {
    return std::nullopt;
  }
  const auto entry = [&](std::uint64_t i) {
    return ByteReader(reader.rest(), i * sizeof(IndexEntry)).read<IndexEntry>();
  };
  std::uint64_t low = 0;
  for (std::uint64_t high = header.count; high - low > 1;) {
    const std::uint64_t middle = (low + high) / 2;
    (advance(index->range.begin, entry(middle).function) <= address ? low : high) = middle;
  }
  const FileAddress place = advance(index->range.begin, entry(low).description);
  const auto description = ByteReader(file.bytes_from(place)).read<Description>();
  const AddressRange range = range_of(advance(index->range.begin, entry(low).function), description.size);
  // That the two tables agree shows that the description has the usual encoding.
  const bool agrees = advance(place, offsetof(Description, function) + description.function) == range.begin;
  return agrees && range.contains(address) ? std::optional(range) : std::nullopt;
} catch (const Malformed&) {
  return std::nullopt;
}

}  // namespace causal::symbols
