// The dynamic symbols and relocations of a loaded object, read from its memory.
#pragma once

#include <link.h>

#include <cstdint>
#include <span>

namespace causal::loader {

// Not strcmp, which a sanitizer intercepts.
inline bool is_same_name(const char* a, const char* b) {
  for (; *a == *b; ++a, ++b) {
    if (*a == '\0') return true;
  }
  return false;
}

class DynamicSection {
 public:
  using Index = std::uint32_t;  // Of a symbol.

  explicit DynamicSection(const link_map& object);

  // The next definition of `name` after the one at `previous`, since it may have several versions. Zero at the end.
  Index find_definition(const char* name, Index previous = 0) const;

  // The one that dlsym() would find.
  Index find_default_definition(const char* name) const;

  const Elf64_Sym& operator[](Index symbol) const { return symbols_[symbol]; }
  const char* name(Index symbol) const { return names_ + symbols_[symbol].st_name; }
  std::uintptr_t address(Index symbol) const { return bias_ + symbols_[symbol].st_value; }
  // The version that the symbol asks for or is defined with. Null if it has none.
  const char* version(Index symbol) const;

  // Those that may name a symbol.
  std::span<const Elf64_Rela> data_relocations() const { return data_relocations_; }
  std::span<const Elf64_Rela> call_relocations() const { return call_relocations_; }

 private:
  Index first_in_chain(const char* name) const;
  Index next_in_chain(Index symbol) const;
  const std::uint32_t* gnu_buckets() const;

  std::uintptr_t bias_;
  const Elf64_Sym* symbols_ = nullptr;
  const char* names_ = nullptr;
  const std::uint32_t* gnu_hash_ = nullptr;
  const std::uint32_t* classic_hash_ = nullptr;
  const Elf64_Half* versions_ = nullptr;
  const Elf64_Verdef* defined_versions_ = nullptr;
  const Elf64_Verneed* needed_versions_ = nullptr;
  std::span<const Elf64_Rela> data_relocations_, call_relocations_;
};

}  // namespace causal::loader
