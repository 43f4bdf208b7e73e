#include "heap/symbol_lookup.h"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <cstdint>
#include <string_view>

#include "kernel/system_call.h"

namespace causal::heap {
namespace {

using Symbol = ElfW(Sym);

template <typename Entry>
const Entry* table_of(const link_map& object, ElfW(Sxword) tag) {
  for (const ElfW(Dyn)* entry = object.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    // The loader adds the object's base only where the section is writable.
    const ElfW(Addr) address = entry->d_un.d_ptr;
    if (entry->d_tag == tag) return reinterpret_cast<Entry*>(address < object.l_addr ? address + object.l_addr : address);
  }
  return nullptr;
}

// The object's default version of `name`, or null.
const Symbol* definition_in(const link_map& object, std::string_view name) {
  constexpr ElfW(Half) kOldVersion = 0x8000;
  const auto* const symbols = table_of<Symbol>(object, DT_SYMTAB);
  const auto* const names = table_of<char>(object, DT_STRTAB);
  const auto* const versions = table_of<ElfW(Half)>(object, DT_VERSYM);
  const auto defines = [&](std::uint32_t index) {
    const Symbol& symbol = symbols[index];
    return symbol.st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) != STB_LOCAL &&
           (versions == nullptr || (versions[index] & kOldVersion) == 0) && name == names + symbol.st_name;
  };
  if (const auto* const table = table_of<std::uint32_t>(object, DT_GNU_HASH)) {
    const std::uint32_t bucket_count = table[0], first_hashed = table[1], filter_words = table[2];
    const std::uint32_t* const buckets = table + 4 + filter_words * (sizeof(ElfW(Addr)) / sizeof *table);
    std::uint32_t hash = 5381;
    for (const unsigned char letter : name) hash = hash * 33 + letter;
    for (std::uint32_t index = bucket_count != 0 ? buckets[hash % bucket_count] : 0; index != 0; ++index) {
      if (defines(index)) return &symbols[index];
      if ((buckets[bucket_count + index - first_hashed] & 1) != 0) break;  // The end of the chain.
    }
  } else if (const auto* const old_table = table_of<std::uint32_t>(object, DT_HASH)) {
    for (std::uint32_t index = 0; index < old_table[1]; ++index) {
      if (defines(index)) return &symbols[index];
    }
  }
  return nullptr;
}

}  // namespace

const link_map* object_of(const void* address) {
  dl_find_object object;
  return _dl_find_object(const_cast<void*>(address), &object) == 0 ? object.dlfo_link_map : nullptr;
}

const link_map* our_object() { return object_of(reinterpret_cast<const void*>(&our_object)); }

const link_map* first_definer(const char* name) {
  const link_map* object = our_object();
  while (object->l_prev != nullptr) object = object->l_prev;
  while (object != nullptr && definition_in(*object, name) == nullptr) object = object->l_next;
  return object;
}

void* next_definition(const char* name) {
  for (const link_map* object = our_object()->l_next; object != nullptr; object = object->l_next) {
    const Symbol* const symbol = definition_in(*object, name);
    if (symbol == nullptr) continue;
    auto* const address = reinterpret_cast<void*>(object->l_addr + symbol->st_value);
    if (ELF64_ST_TYPE(symbol->st_info) != STT_GNU_IFUNC) return address;
    return reinterpret_cast<void* (*)(unsigned long)>(address)(getauxval(AT_HWCAP));
  }
  return nullptr;
}

// The loader skips a symbol that has no value. We are linked so that no code shares a page with the symbols.
void withdraw_definition(const char* name) {
  auto* const symbol = const_cast<Symbol*>(definition_in(*our_object(), name));
  if (symbol == nullptr) return;
  const std::uintptr_t page_size = getauxval(AT_PAGESZ);
  const std::uintptr_t page = reinterpret_cast<std::uintptr_t>(&symbol->st_value) / page_size * page_size;
  if (kernel(SYS_mprotect, page, page_size, PROT_READ | PROT_WRITE) != 0) return;
  symbol->st_value = 0;
  kernel(SYS_mprotect, page, page_size, PROT_READ);
}

}  // namespace causal::heap
