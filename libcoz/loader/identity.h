// What tells one module from another, and from its rebuilt self. A process works it out from its memory, and the
// launcher from a file, which is how the launcher knows that it has opened the right one. An identity is never zero.
#pragma once

#include <elf.h>
#include <sys/stat.h>

#include <cstdint>
#include <span>

namespace causal::loader {

using Bytes = std::span<const std::uint8_t>;
using Segments = std::span<const Elf64_Phdr>;

// Only this much is sure to be mapped after a module's ELF header.
inline constexpr std::size_t kFirstPage = 4096;

constexpr std::uint64_t hashed(std::uint64_t hash, std::uint64_t word) {
  hash = (hash ^ word) * 0x9e37'79b9'7f4a'7c15;
  return hash ^ hash >> 29;
}

inline std::uint64_t hashed(std::uint64_t hash, Bytes bytes) {
  for (const std::uint8_t byte : bytes) hash = hashed(hash, byte);
  return hash;
}

// Empty unless `page` starts with an ELF header, and holds the program headers too.
inline Segments segments_in(const void* page) {
  const auto& header = *static_cast<const Elf64_Ehdr*>(page);
  for (int i = 0; i < SELFMAG; ++i) {
    if (static_cast<char>(header.e_ident[i]) != ELFMAG[i]) return {};
  }
  if (header.e_phoff % alignof(Elf64_Phdr) != 0 || header.e_phoff > kFirstPage ||
      header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr) > kFirstPage)
    return {};
  return {reinterpret_cast<const Elf64_Phdr*>(static_cast<const char*>(page) + header.e_phoff), header.e_phnum};
}

// The contents of the note of this type, whose maker's name has three letters or fewer.
inline Bytes note_among(Bytes notes, std::size_t alignment, const char* maker, std::uint32_t type) {
  const auto padded = [&](std::size_t size) { return (size + alignment - 1) / alignment * alignment; };
  if (reinterpret_cast<std::uintptr_t>(notes.data()) % alignof(Elf64_Nhdr) != 0) return {};
  for (std::size_t at = 0; at + sizeof(Elf64_Nhdr) <= notes.size();) {
    const auto& note = *reinterpret_cast<const Elf64_Nhdr*>(&notes[at]);
    const std::size_t name = at + sizeof note;
    const std::size_t content = padded(name + note.n_namesz);
    if (content + note.n_descsz > notes.size()) break;
    const bool is_makers = note.n_namesz == sizeof ELF_NOTE_GNU && static_cast<char>(notes[name]) == maker[0] &&
                           static_cast<char>(notes[name + 1]) == maker[1];
    if (is_makers && note.n_type == type) return notes.subspan(content, note.n_descsz);
    at = padded(content + note.n_descsz);
  }
  return {};
}

// Zero for a module that has no build id. The header counts too, since a stripped copy keeps the id.
// `contents_of` gives the bytes of a segment.
template <class ContentsOf>
std::uint64_t identity_by_build_id(const void* first_page, bool is_executable, ContentsOf contents_of) {
  for (const Elf64_Phdr& segment : segments_in(first_page)) {
    if (segment.p_type != PT_NOTE) continue;
    const Bytes id = note_among(contents_of(segment), segment.p_align == 8 ? 8 : 4, ELF_NOTE_GNU, NT_GNU_BUILD_ID);
    const Bytes header(static_cast<const std::uint8_t*>(first_page), sizeof(Elf64_Ehdr));
    if (!id.empty()) return hashed(hashed(is_executable, header), id) | 1;
  }
  return 0;
}

inline std::uint64_t identity_by_file(const struct stat& file, bool is_executable) {
  const std::uint64_t place = hashed(hashed(is_executable, file.st_dev), file.st_ino);
  return hashed(hashed(hashed(place, file.st_size), file.st_mtim.tv_sec), file.st_mtim.tv_nsec) | 1;
}

}  // namespace causal::loader
