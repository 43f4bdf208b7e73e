// The segments and sections of a 64-bit little-endian ELF file, all checked to lie inside it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "symbols/address.h"
#include "symbols/mapped_file.h"

namespace causal::symbols {

struct Segment {
  std::uint32_t type = 0;   // PT_...
  std::uint32_t flags = 0;  // PF_...
  std::uint64_t offset = 0;
  AddressRange range;  // In memory, which may be more than the file holds.
  Bytes bytes;
};

struct Section {
  std::string_view name;
  std::uint32_t type = 0;   // SHT_...
  std::uint64_t flags = 0;  // SHF_...
  std::uint32_t link = 0;
  AddressRange range;
  Bytes bytes;
};

bool has_elf_magic(Bytes bytes);

class ElfFile {
 public:
  // Throws Error if the file is missing, of another kind, corrupt or truncated.
  explicit ElfFile(const std::string& path) : ElfFile(path, MappedFile(path)) {}
  ElfFile(std::string path, MappedFile file);

  const std::string& path() const { return path_; }
  Bytes contents() const { return file_.bytes(); }
  std::uint16_t machine() const { return machine_; }
  const std::vector<Segment>& segments() const { return segments_; }
  const std::vector<Section>& sections() const { return sections_; }

  // Kept only for a file that has DWARF, since a program may load more libraries than we may have descriptors.
  int descriptor() const { return file_.descriptor(); }
  bool is_copy() const { return file_.is_copy(); }

  // Another build has been written over it in place, as `cp` does. It must not be read any more.
  bool is_overwritten() const;

  const Segment* find_segment(std::uint32_t type) const;
  Bytes section_bytes(std::string_view name) const;  // Empty if there is none.
  Bytes bytes_from(FileAddress address) const;       // To the end of its segment.
  Bytes build_id() const;
  bool has_dwarf() const;

  // False for what a linker writes as the address of a function that it has discarded: 0, 1 or -1.
  bool is_code(FileAddress address) const;

 private:
  void read_headers();

  std::string path_;
  MappedFile file_;
  std::uint16_t machine_ = 0;
  std::vector<Segment> segments_;
  std::vector<Section> sections_;
  std::vector<AddressRange> code_;
  std::vector<std::uint8_t> first_build_id_;
};

}  // namespace causal::symbols
