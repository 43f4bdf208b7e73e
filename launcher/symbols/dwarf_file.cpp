#include "symbols/dwarf_file.h"

#include <gelf.h>
#include <zstd.h>

namespace causal::symbols {
namespace {

constexpr std::uint32_t kZstd = 2;                // ELFCOMPRESS_ZSTD, which older C libraries lack.
constexpr std::uint64_t kMostExpansion = 10'000;  // Far beyond what DWARF reaches.

// "info" for .debug_info and .zdebug_info, and empty for a section that is not DWARF.
std::string_view dwarf_name(std::string_view section) {
  for (const std::string_view prefix : {".debug_", ".zdebug_"}) {
    if (section.starts_with(prefix)) return section.substr(prefix.size());
  }
  return {};
}

bool is_unused(std::string_view name) {
  return name.starts_with("loc") || name.starts_with("mac") || name.starts_with("pub") || name == "frame" ||
         name == "aranges";
}

// libdw refuses a dwz file that holds only strings. It accepts one with a .debug_frame, which is then never read.
void disguise_build_id(Elf* elf, Elf_Scn* section) {
  static constexpr char kAccepted[] = ".debug_frame";
  std::size_t names = 0;
  GElf_Shdr header;
  if (elf_getshdrstrndx(elf, &names) != 0 || gelf_getshdr(section, &header) == nullptr) return;
  char* name = elf_strptr(elf, names, header.sh_name);
  if (name != nullptr && std::strlen(name) >= sizeof kAccepted) std::memcpy(name, kAccepted, sizeof kAccepted);
}

}  // namespace

DwarfFile::DwarfFile(const ElfFile& file) : elf_(nullptr, elf_end), dwarf_(nullptr, dwarf_end) {
  elf_version(EV_CURRENT);
  elf_.reset(elf_begin(file.descriptor(), ELF_C_READ_MMAP_PRIVATE, nullptr));
  if (elf_ == nullptr) throw Malformed(elf_errmsg(-1));
  for (std::size_t i = 0; i < file.sections().size(); ++i) {
    const Section& section = file.sections()[i];
    if ((section.flags & SHF_COMPRESSED) != 0) prepare_compressed(elf_getscn(elf_.get(), i), section);
    if (section.name == ".note.gnu.build-id" && file.section_bytes(".debug_info").empty())
      disguise_build_id(elf_.get(), elf_getscn(elf_.get(), i));
  }
  dwarf_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
  if (dwarf_ == nullptr) throw Malformed(dwarf_errmsg(-1));
  info_ = section_data(file, "info");
  line_sections_ = {section_data(file, "line"), section_data(file, "line_str"), section_data(file, "str")};
}

// libdw expands every zlib section as it opens the file, and before 0.189 no zstd one. The mapping is private.
void DwarfFile::prepare_compressed(Elf_Scn* section, const Section& description) {
  GElf_Shdr header;
  if (dwarf_name(description.name).empty() || gelf_getshdr(section, &header) == nullptr) return;
  ByteReader reader(description.bytes);
  const auto compression = reader.read<Elf64_Chdr>();
  if (is_unused(dwarf_name(description.name))) {
    header.sh_type = SHT_NOBITS;
  } else if (compression.ch_size / kMostExpansion > reader.rest().size()) {
    throw Malformed("a compressed section claims an impossible size");
  } else if (compression.ch_type == kZstd) {
    header.sh_flags &= ~std::uint64_t{SHF_COMPRESSED};
    gelf_update_shdr(section, &header);
    Elf_Data* data = elf_getdata(section, nullptr);
    std::uint8_t* buffer = expanded_.emplace_back(new (std::nothrow) std::uint8_t[compression.ch_size]).get();
    if (data == nullptr || buffer == nullptr ||
        ZSTD_decompress(buffer, compression.ch_size, reader.rest().data(), reader.rest().size()) !=
            compression.ch_size) {
      throw Malformed("a compressed section cannot be expanded");
    }
    data->d_buf = buffer;
    data->d_size = compression.ch_size;
  }
  gelf_update_shdr(section, &header);
}

Bytes DwarfFile::section_data(const ElfFile& file, std::string_view name) const {
  for (std::size_t i = 0; i < file.sections().size(); ++i) {
    if (dwarf_name(file.sections()[i].name) != name) continue;
    const Elf_Data* data = elf_getdata(elf_getscn(elf_.get(), i), nullptr);
    if (data != nullptr && data->d_buf != nullptr) return {static_cast<const std::uint8_t*>(data->d_buf), data->d_size};
  }
  return {};
}

}  // namespace causal::symbols
