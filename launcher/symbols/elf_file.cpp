#include "symbols/elf_file.h"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <elf/elf++.hh>

#include "base/error.h"

namespace causal::symbols {
namespace {

Bytes slice(Bytes file, std::uint64_t offset, std::uint64_t size, const char* what) {
  if (size == 0) return {};
  if (!fits(file, offset, size)) throw Malformed(fmt::format("{} lies past the end of the file", what));
  return file.subspan(offset, size);
}

// libelfin follows the header's counts and sizes without checking them.
void check_tables(Bytes file) {
  if (file.size() < sizeof(Elf64_Ehdr)) throw Malformed("its header is incomplete");
  const auto header = ByteReader(file).read<Elf64_Ehdr>();
  if ((header.e_phnum != 0 && header.e_phentsize != sizeof(Elf64_Phdr)) ||
      (header.e_shnum != 0 && (header.e_shentsize != sizeof(Elf64_Shdr) || header.e_shstrndx >= header.e_shnum))) {
    throw Malformed("its header contradicts itself");
  }
  slice(file, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr), "the segment table");
  slice(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr), "the section table");
}

class CheckedLoader : public elf::loader {
 public:
  explicit CheckedLoader(Bytes file) : file_(file) {}
  const void* load(off_t offset, std::size_t size) override { return slice(file_, offset, size, "a table").data(); }

 private:
  Bytes file_;
};

// Each of libelfin's sections and segments shares ownership of the file that owns it, so they must be freed by hand.
struct Headers {
  explicit Headers(Bytes bytes) : file(std::make_shared<CheckedLoader>(bytes)) {}
  ~Headers() {
    const_cast<std::vector<elf::section>&>(file.sections()).clear();
    const_cast<std::vector<elf::segment>&>(file.segments()).clear();
  }
  elf::elf file;
};

Error damaged(const std::string& path, const char* reason) {
  return {fmt::format("{} is corrupt or truncated: {}", path, reason), "Build or copy it again."};
}

}  // namespace

bool has_elf_magic(Bytes bytes) { return bytes.size() >= SELFMAG && std::memcmp(bytes.data(), ELFMAG, SELFMAG) == 0; }

ElfFile::ElfFile(std::string path, MappedFile file) : path_(std::move(path)), file_(std::move(file)) {
  const Bytes bytes = contents();
  if (!has_elf_magic(bytes)) throw Error(path_ + " is not an ELF file", "Name a compiled program or library.");
  if (bytes.size() >= EI_NIDENT && (bytes[EI_CLASS] != ELFCLASS64 || bytes[EI_DATA] != ELFDATA2LSB)) {
    throw Error(path_ + " is not a 64-bit little-endian ELF file", "Build it for this machine's processor.");
  }
  try {
    check_tables(bytes);
    read_headers();
  } catch (const Malformed& error) {
    throw damaged(path_, error.what());
  } catch (const elf::format_error& error) {
    throw damaged(path_, error.what());
  }
  if (!has_dwarf()) file_.close_descriptor();
  first_build_id_.assign(build_id().begin(), build_id().end());
}

bool ElfFile::is_overwritten() const {
  const struct stat& first = file_.status();
  struct stat now {};
  if (stat(path_.c_str(), &now) != 0 || now.st_dev != first.st_dev || now.st_ino != first.st_ino) return false;
  if (now.st_size != first.st_size) return true;
  const bool is_touched = now.st_mtim.tv_sec != first.st_mtim.tv_sec || now.st_mtim.tv_nsec != first.st_mtim.tv_nsec;
  return is_touched && (first_build_id_.empty() || !std::ranges::equal(first_build_id_, build_id()));
}

void ElfFile::read_headers() {
  const Headers headers(contents());
  machine_ = headers.file.get_hdr().machine;
  for (const elf::segment& segment : headers.file.segments()) {
    const auto& header = segment.get_hdr();
    const auto type = static_cast<std::uint32_t>(header.type);
    // A separate debug file keeps the other segments' sizes without their contents.
    const bool is_absent = type != PT_LOAD && !fits(contents(), header.offset, header.filesz);
    segments_.push_back({type, static_cast<std::uint32_t>(header.flags), header.offset,
                         range_of(FileAddress{header.vaddr}, header.memsz),
                         is_absent ? Bytes() : slice(contents(), header.offset, header.filesz, "a segment")});
  }
  if (headers.file.sections().empty()) return;
  const auto& names_header = headers.file.sections()[headers.file.get_hdr().shstrndx].get_hdr();
  const Bytes names = slice(contents(), names_header.offset, names_header.size, "a section");
  for (const elf::section& section : headers.file.sections()) {
    const auto& header = section.get_hdr();
    const auto type = static_cast<std::uint32_t>(header.type);
    const bool is_absent = type == SHT_NOBITS || type == SHT_NULL;
    sections_.push_back({string_at(names, header.name), type, static_cast<std::uint64_t>(header.flags),
                         static_cast<std::uint32_t>(header.link), range_of(FileAddress{header.addr}, header.size),
                         is_absent ? Bytes() : slice(contents(), header.offset, header.size, "a section")});
    if ((sections_.back().flags & SHF_EXECINSTR) != 0) code_.push_back(sections_.back().range);
  }
}

const Segment* ElfFile::find_segment(std::uint32_t type) const {
  for (const Segment& segment : segments_) {
    if (segment.type == type) return &segment;
  }
  return nullptr;
}

Bytes ElfFile::section_bytes(std::string_view name) const {
  for (const Section& section : sections_) {
    if (section.name == name) return section.bytes;
  }
  return {};
}

Bytes ElfFile::bytes_from(FileAddress address) const {
  for (const Segment& segment : segments_) {
    if (segment.type == PT_LOAD && range_of(segment.range.begin, segment.bytes.size()).contains(address)) {
      return segment.bytes.subspan(bytes_between(segment.range.begin, address));
    }
  }
  return {};
}

Bytes ElfFile::build_id() const {
  constexpr std::size_t kIdOffset = sizeof(Elf64_Nhdr) + sizeof ELF_NOTE_GNU;
  const Bytes note = section_bytes(".note.gnu.build-id");
  if (note.size() < kIdOffset) return {};
  const std::uint32_t size = ByteReader(note).read<Elf64_Nhdr>().n_descsz;
  return fits(note, kIdOffset, size) ? note.subspan(kIdOffset, size) : Bytes();
}

bool ElfFile::has_dwarf() const {
  return !section_bytes(".debug_info").empty() || !section_bytes(".zdebug_info").empty() ||
         !section_bytes(".debug_str").empty();
}

bool ElfFile::is_code(FileAddress address) const {
  return std::any_of(code_.begin(), code_.end(), [&](const AddressRange& range) { return range.contains(address); });
}

}  // namespace causal::symbols
