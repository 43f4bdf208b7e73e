#include "loader/deep_binding.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include "kernel/system_call.h"
#include "loader/dynamic_section.h"
#include "loader/objects.h"

namespace causal::loader {
namespace {

#if defined(__x86_64__)
constexpr std::uint32_t kCall = R_X86_64_JUMP_SLOT, kTableEntry = R_X86_64_GLOB_DAT, kPointer = R_X86_64_64;
#else
constexpr std::uint32_t kCall = R_AARCH64_JUMP_SLOT, kTableEntry = R_AARCH64_GLOB_DAT, kPointer = R_AARCH64_ABS64;
#endif

// Where a lazy call will go depends on the order of the object's search, which the loader does not tell. But if the
// process has no definition besides ours and `next`, it goes to one of those in any order, and so ends at `next`.
bool can_only_reach(std::uintptr_t next, const char* name, const char* version) {
  bool is_defined = false;
  const link_map* own = &own_object();
  for (const link_map* object = &first_object(); object != nullptr; object = object->l_next) {
    if (object == own) continue;
    const DynamicSection other(*object);
    for (auto symbol = other.find_definition(name); symbol != 0; symbol = other.find_definition(name, symbol)) {
      const char* offered = other.version(symbol);
      if (version != nullptr && offered != nullptr && !is_same_name(version, offered)) continue;
      if (other.address(symbol) != next) return false;
      is_defined = true;
    }
  }
  return is_defined;
}

void overwrite(const link_map& object, std::uintptr_t* slot, std::uintptr_t value) {
  const std::uintptr_t page_size = getauxval(AT_PAGESZ);
  const auto page_of = [&](std::uintptr_t address) { return address & -page_size; };
  const auto address = reinterpret_cast<std::uintptr_t>(slot);
  const std::uintptr_t page = page_of(address);
  bool is_data = false, is_protected = false;
  for (const Elf64_Phdr& segment : segments_in(first_page_of(object))) {
    const std::uintptr_t begin = object.l_addr + segment.p_vaddr, end = begin + segment.p_memsz;
    if (segment.p_type == PT_LOAD && begin <= address && address < end) is_data = (segment.p_flags & PF_W) != 0;
    if (segment.p_type == PT_GNU_RELRO) is_protected = page_of(begin) <= page && page < page_of(end);
  }
  if (!is_data || (is_protected && kernel(SYS_mprotect, page, page_size, PROT_READ | PROT_WRITE) != 0)) return;
  *slot = value;
  if (is_protected) kernel(SYS_mprotect, page, page_size, PROT_READ);
}

}  // namespace

void route_through_wrappers(const link_map& object, NextDefinition next_definition) {
  const DynamicSection opened(object), own(own_object());
  for (const auto relocations : {opened.data_relocations(), opened.call_relocations()}) {
    for (const Elf64_Rela& relocation : relocations) {
      const std::uint32_t type = ELF64_R_TYPE(relocation.r_info);
      const DynamicSection::Index symbol = ELF64_R_SYM(relocation.r_info);
      if ((type != kCall && type != kTableEntry && type != kPointer) || symbol == 0) continue;
      const char* name = opened.name(symbol);
      const DynamicSection::Index wrapper = own.find_definition(name);
      if (wrapper == 0 || relocation.r_offset % sizeof(std::uintptr_t) != 0) continue;
      auto* slot = reinterpret_cast<std::uintptr_t*>(object.l_addr + relocation.r_offset);
      if (*slot == own.address(wrapper)) continue;
      const auto next = reinterpret_cast<std::uintptr_t>(next_definition(name));
      if (next == 0) continue;
      // Until its first call, a lazy slot points into the object's own stubs.
      const bool may_be_lazy = type == kCall && object_at(reinterpret_cast<const void*>(*slot)) == &object;
      if (*slot == next || (may_be_lazy && can_only_reach(next, name, opened.version(symbol))))
        overwrite(object, slot, own.address(wrapper));
    }
  }
}

}  // namespace causal::loader
