#include "heap/symbol_lookup.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include "kernel/system_call.h"
#include "loader/dynamic_section.h"
#include "loader/objects.h"

namespace causal::heap {
namespace {

using Symbol = Elf64_Sym;

const Symbol* definition_in(const link_map& object, const char* name) {
  const loader::DynamicSection section(object);
  const loader::DynamicSection::Index symbol = section.find_default_definition(name);
  return symbol != 0 ? &section[symbol] : nullptr;
}

}  // namespace

const link_map* first_definer(const char* name) {
  const link_map* object = &loader::first_object();
  while (object != nullptr && definition_in(*object, name) == nullptr) object = object->l_next;
  return object;
}

void* next_definition(const char* name) {
  for (const link_map* object = loader::own_object().l_next; object != nullptr; object = object->l_next) {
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
  auto* const symbol = const_cast<Symbol*>(definition_in(loader::own_object(), name));
  if (symbol == nullptr) return;
  const std::uintptr_t page_size = getauxval(AT_PAGESZ);
  const std::uintptr_t page = reinterpret_cast<std::uintptr_t>(&symbol->st_value) / page_size * page_size;
  if (kernel(SYS_mprotect, page, page_size, PROT_READ | PROT_WRITE) != 0) return;
  symbol->st_value = 0;
  kernel(SYS_mprotect, page, page_size, PROT_READ);
}

}  // namespace causal::heap
