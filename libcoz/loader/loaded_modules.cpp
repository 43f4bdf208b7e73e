#include "loader/loaded_modules.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/auxv.h>

#include <ctime>

#include "kernel/system_call.h"
#include "loader/objects.h"

namespace causal::loader {
namespace {

// A hash table of the objects that have been entered. A slot is the address of an object's dynamic section, shifted,
// with the module's id in the low bits; or zero. An object that finds no room is identified each time anew.
constexpr std::size_t kSlots = 2048;
constexpr std::size_t kProbes = 16;
constexpr int kIdBits = 16;
constinit std::atomic<std::uint64_t> slots[kSlots + kProbes];

std::uint64_t key_of(const link_map& object) { return reinterpret_cast<std::uintptr_t>(object.l_ld) / 8; }

std::span<std::atomic<std::uint64_t>> slots_for(std::uint64_t key) {
  return {&slots[hashed(0, key) % kSlots], kProbes};
}

void remember(const link_map& object, ModuleId id) {
  const std::uint64_t key = key_of(object);
  const std::uint64_t entry = key << kIdBits | static_cast<std::uint64_t>(id);
  bool is_stored = false;
  for (auto& slot : slots_for(key)) {
    std::uint64_t seen = slot.load();
    if (seen >> kIdBits == key || (seen == 0 && !is_stored)) is_stored |= slot.compare_exchange_strong(seen, entry);
  }
}

bool is_executable(const link_map& object) { return *object.l_name == '\0'; }

constexpr char kOwnExecutable[] = "/proc/thread-self/exe";

// A name by which this process can reach the object's file.
const char* name_of(const link_map& object) {
  if (!is_executable(object)) return object.l_name;
  // Started as `ld.so PROGRAM`, the kernel's executable is the loader, and no interpreter was mapped for it.
  struct stat link;
  const bool kernel_knows = getauxval(AT_BASE) != 0 && kernel(SYS_newfstatat, AT_FDCWD, kOwnExecutable, &link, 0) == 0;
  return kernel_knows ? kOwnExecutable : reinterpret_cast<const char*>(getauxval(AT_EXECFN));
}

std::uint64_t identity_of(const link_map& object) {
  const void* page = first_page_of(object);
  const auto contents_of = [&](const Elf64_Phdr& part) {
    for (const Elf64_Phdr& whole : segments_in(page)) {
      if (whole.p_type == PT_LOAD && (whole.p_flags & PF_R) != 0 && whole.p_vaddr <= part.p_vaddr &&
          part.p_vaddr + part.p_filesz <= whole.p_vaddr + whole.p_filesz)
        return Bytes(reinterpret_cast<const std::uint8_t*>(object.l_addr + part.p_vaddr), part.p_filesz);
    }
    return Bytes();
  };
  if (const std::uint64_t identity = identity_by_build_id(page, is_executable(object), contents_of)) return identity;
  const char* name = name_of(object);
  struct stat file {};
  if (kernel(SYS_newfstatat, AT_FDCWD, name, &file, 0) != 0) {
    for (; *name != '\0'; ++name) file.st_ino = hashed(file.st_ino, *name);
  }
  return identity_by_file(file, is_executable(object));
}

void describe(const link_map& object, Role role, Module& module) {
  constexpr long kRoom = sizeof module.path - 1;
  const char* name = name_of(object);
  const bool is_vdso = reinterpret_cast<std::uintptr_t>(first_page_of(object)) == getauxval(AT_SYSINFO_EHDR);
  long length = 0;
  if (name == kOwnExecutable) {
    kernel(SYS_readlinkat, AT_FDCWD, name, module.path, kRoom);
    name = "";
  } else if (*name != '/' && !is_vdso) {
    length = kernel(SYS_getcwd, module.path, kRoom);
    if (length > 0) module.path[length - 1] = '/';
    if (length < 0) length = 0;
  }
  while (*name != '\0' && length < kRoom) module.path[length++] = *name++;
  module.role = is_executable(object) ? Role::kExecutable : role;
  module.process = static_cast<int>(kernel(SYS_getpid));
  module.address = reinterpret_cast<std::uintptr_t>(object.l_ld);
  module.state.store(Module::kDescribed);
}

ModuleTable::Place enter(ModuleTable& table, const link_map& object, Role role) {
  const ModuleTable::Place place = table.find_or_add(identity_of(object));
  if (place.is_new) describe(object, role, table[place.id]);
  remember(object, place.id);
  return place;
}

void ring(ModuleTable& table) {
  table.doorbell.fetch_add(1);
  kernel(SYS_futex, &table.doorbell, FUTEX_WAKE, 1);
}

// The keeper serves modules in the order of their ids.
void await_keeper(ModuleTable& table, ModuleId id) {
  constexpr int kMostNaps = 20;
  constexpr timespec kNap{0, 25'000'000};
  ring(table);
  std::atomic<std::uint32_t>& state = table[id].state;
  for (int naps = 0; state.load() == Module::kDescribed; ++naps) {
    if (naps == kMostNaps) table.keeper_is_late.store(1);
    if (naps == kMostNaps || (table.keeper.load() & FUTEX_TID_MASK) == 0 || table.keeper_is_late.load() != 0) return;
    kernel(SYS_futex, &state, FUTEX_WAIT, static_cast<int>(Module::kDescribed), &kNap);
  }
}

}  // namespace

void enter_initial_modules(ModuleTable& table) {
  const link_map* last = &last_initial_object();
  ModuleId newest = kUnknownModule;
  for (const link_map* object = &first_object();; object = object->l_next) {
    const ModuleTable::Place place = enter(table, *object, Role::kLinkedLibrary);
    if (place.is_new) newest = place.id;
    if (object == last) break;
  }
  if (newest != kUnknownModule) await_keeper(table, newest);
}

ModuleId enter_opened_module(ModuleTable& table, const link_map& object) {
  const ModuleTable::Place place = enter(table, object, Role::kOpenedLibrary);
  if (place.is_new) await_keeper(table, place.id);
  return place.id;
}

ModuleId module_of(ModuleTable& table, const link_map& object) {
  const std::uint64_t key = key_of(object);
  for (const auto& slot : slots_for(key)) {
    const std::uint64_t entry = slot.load(std::memory_order_relaxed);
    if (entry >> kIdBits == key) return static_cast<ModuleId>(entry & ((1 << kIdBits) - 1));
  }
  const ModuleTable::Place place = enter(table, object, Role::kOpenedLibrary);
  if (place.is_new) ring(table);
  return place.id;
}

void forget_unloaded_modules() {
  for (auto& slot : slots) {
    std::uint64_t entry = slot.load(std::memory_order_relaxed);
    if (entry != 0 && object_at(reinterpret_cast<const void*>((entry >> kIdBits) * 8)) == nullptr)
      slot.compare_exchange_strong(entry, 0);
  }
}

}  // namespace causal::loader
