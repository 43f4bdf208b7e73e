#include "loader/dynamic_section.h"

namespace causal::loader {
namespace {

// The words that begin a DT_GNU_HASH table, and a DT_HASH one.
enum GnuHeader { kGnuBucketCount, kGnuFirstSymbol, kGnuFilterSize, kGnuHeaderSize = 4 };
enum ClassicHeader { kBucketCount, kClassicHeaderSize = 2 };

constexpr Elf64_Half kVersionMask = 0x7fff;

std::uint32_t gnu_hash(const char* name) {
  std::uint32_t hash = 5381;
  for (; *name != '\0'; ++name) hash = hash * 33 + static_cast<unsigned char>(*name);
  return hash;
}

std::uint32_t classic_hash(const char* name) {
  std::uint32_t hash = 0;
  for (; *name != '\0'; ++name) {
    hash = (hash << 4) + static_cast<unsigned char>(*name);
    hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fff'ffff;
  }
  return hash;
}

// Version records are linked by offsets, of which zero ends a list.
template <class Record>
const Record* linked(const void* from, std::uint32_t offset) {
  return offset == 0 ? nullptr : reinterpret_cast<const Record*>(static_cast<const char*>(from) + offset);
}

}  // namespace

DynamicSection::DynamicSection(const link_map& object) : bias_(object.l_addr) {
  const Elf64_Rela* data = nullptr;
  const Elf64_Rela* calls = nullptr;
  std::size_t data_count = 0, relative_count = 0, call_count = 0;
  for (const Elf64_Dyn* entry = object.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    const std::uintptr_t value = entry->d_un.d_val;
    // The loader adds the bias to some entries in place, and to none if the section is read-only.
    const auto point = [&]<class T>(const T*& to) {
      to = reinterpret_cast<const T*>(value < bias_ ? value + bias_ : value);
    };
    switch (entry->d_tag) {
      case DT_SYMTAB: point(symbols_); break;
      case DT_STRTAB: point(names_); break;
      case DT_GNU_HASH: point(gnu_hash_); break;
      case DT_HASH: point(classic_hash_); break;
      case DT_VERSYM: point(versions_); break;
      case DT_VERDEF: point(defined_versions_); break;
      case DT_VERNEED: point(needed_versions_); break;
      case DT_RELA: point(data); break;
      case DT_JMPREL: point(calls); break;
      case DT_RELASZ: data_count = value / sizeof(Elf64_Rela); break;
      case DT_PLTRELSZ: call_count = value / sizeof(Elf64_Rela); break;
      case DT_RELACOUNT: relative_count = value; break;
      default: break;
    }
  }
  if (data != nullptr && relative_count <= data_count) data_relocations_ = {data + relative_count, data + data_count};
  if (calls != nullptr) call_relocations_ = {calls, call_count};
}

const std::uint32_t* DynamicSection::gnu_buckets() const {
  return gnu_hash_ + kGnuHeaderSize + std::size_t{2} * gnu_hash_[kGnuFilterSize];
}

DynamicSection::Index DynamicSection::first_in_chain(const char* name) const {
  if (gnu_hash_ != nullptr) {
    const std::uint32_t count = gnu_hash_[kGnuBucketCount];
    return count == 0 ? 0 : gnu_buckets()[gnu_hash(name) % count];
  }
  const std::uint32_t count = classic_hash_ == nullptr ? 0 : classic_hash_[kBucketCount];
  return count == 0 ? 0 : classic_hash_[kClassicHeaderSize + classic_hash(name) % count];
}

DynamicSection::Index DynamicSection::next_in_chain(Index symbol) const {
  if (gnu_hash_ == nullptr) return classic_hash_[kClassicHeaderSize + classic_hash_[kBucketCount] + symbol];
  const bool is_last = (gnu_buckets()[gnu_hash_[kGnuBucketCount] + symbol - gnu_hash_[kGnuFirstSymbol]] & 1) != 0;
  return is_last ? 0 : symbol + 1;
}

DynamicSection::Index DynamicSection::find_definition(const char* wanted, Index previous) const {
  Index symbol = previous == 0 ? first_in_chain(wanted) : next_in_chain(previous);
  while (symbol != 0 && (symbols_[symbol].st_shndx == SHN_UNDEF || symbols_[symbol].st_value == 0 ||
                         !is_same_name(name(symbol), wanted))) {
    symbol = next_in_chain(symbol);
  }
  return symbol;
}

DynamicSection::Index DynamicSection::find_default_definition(const char* wanted) const {
  Index symbol = find_definition(wanted);
  while (symbol != 0 && versions_ != nullptr && (versions_[symbol] & ~kVersionMask) != 0)
    symbol = find_definition(wanted, symbol);
  return symbol;
}

const char* DynamicSection::version(Index symbol) const {
  const int number = versions_ == nullptr ? VER_NDX_GLOBAL : versions_[symbol] & kVersionMask;
  if (number <= VER_NDX_GLOBAL) return nullptr;
  for (auto* own = defined_versions_; own != nullptr; own = linked<Elf64_Verdef>(own, own->vd_next)) {
    if ((own->vd_ndx & kVersionMask) == number) return names_ + linked<Elf64_Verdaux>(own, own->vd_aux)->vda_name;
  }
  for (auto* file = needed_versions_; file != nullptr; file = linked<Elf64_Verneed>(file, file->vn_next)) {
    for (auto* need = linked<Elf64_Vernaux>(file, file->vn_aux); need != nullptr;
         need = linked<Elf64_Vernaux>(need, need->vna_next)) {
      if ((need->vna_other & kVersionMask) == number) return names_ + need->vna_name;
    }
  }
  return nullptr;
}

}  // namespace causal::loader
