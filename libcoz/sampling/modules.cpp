#include "sampling/modules.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>

#include "sampling/kernel.h"
#include "sampling/process.h"
#include "unwind/stack_walker.h"

namespace causal::runtime {
namespace {

using session::ModuleId;

constexpr std::size_t kCacheSize = 512;
constexpr std::uint64_t kIdMask = 0xffff;

// A hash of where the object is loaded, with its id in the low bits.
constinit Relaxed<std::uint64_t> cache[kCacheSize];
// The load bias plus one.
constinit Relaxed<std::uintptr_t> biases[session::kMostModules];

// Too large for a signal stack. A thread that finds it in use gives up on that one frame.
constinit std::atomic<bool> path_in_use{false};
constinit char path[session::Module::kPathSize] = {};

bool find_path(const char* name) {
  constexpr long kRoom = sizeof path - 1;
  long length = 0;
  if (*name == '\0') {
    length = kernel(SYS_readlinkat, AT_FDCWD, "/proc/thread-self/exe", path, kRoom);
  } else if (*name != '/') {
    length = kernel(SYS_getcwd, path, kRoom);
    if (length > 0) path[length - 1] = '/';
  }
  if (length < 0) return false;
  while (*name != '\0' && length < kRoom) path[length++] = *name++;
  path[length] = '\0';
  return true;
}

ModuleId enter_in_ledger(const link_map& object) {
  if (!find_path(object.l_name)) return session::kUnknownModule;
  struct stat file {};
  // A file that is gone, or was never one, is entered by name: the launcher looks for it in /proc.
  if (kernel(SYS_newfstatat, AT_FDCWD, path, &file, 0) != 0) {
    for (const char* c = object.l_name; *c != '\0'; ++c) file.st_ino = delay::mix(file.st_ino, *c);
  }
  const std::uint64_t identity =
      session::file_identity(file.st_dev, file.st_ino, file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
  const ModuleId id = process.ledger->modules.find_or_add(identity, path, *object.l_name == '\0');
  if (id != session::kUnknownModule) biases[static_cast<std::size_t>(id)].set(object.l_addr + 1);
  return id;
}

ModuleId id_of(const link_map& object) {
  const std::uint64_t hash = delay::mix(reinterpret_cast<std::uintptr_t>(&object), object.l_addr) | (kIdMask + 1);
  Relaxed<std::uint64_t>* const places[] = {&cache[(hash >> 20) % kCacheSize], &cache[(hash >> 40) % kCacheSize]};
  for (const auto* place : places) {
    const std::uint64_t entry = place->get();
    if ((entry | kIdMask) == (hash | kIdMask)) return static_cast<ModuleId>(entry & kIdMask);
  }
  if (path_in_use.exchange(true, std::memory_order_acquire)) return session::kUnknownModule;
  const ModuleId id = enter_in_ledger(object);
  path_in_use.store(false, std::memory_order_release);
  places[places[0]->get() != 0]->set((hash & ~kIdMask) | static_cast<std::uint64_t>(id));
  return id;
}

}  // namespace

session::CodeAddress to_code_address(std::uintptr_t address) {
  dl_find_object found;
  if (_dl_find_object(reinterpret_cast<void*>(address), &found) != 0) return code_address(session::kUnknownModule, 0);
  return code_address(id_of(*found.dlfo_link_map), address - found.dlfo_link_map->l_addr);
}

std::uintptr_t to_runtime_address(session::CodeAddress address) {
  const auto id = static_cast<std::size_t>(module_of(address));
  const std::uintptr_t bias = id < session::kMostModules ? biases[id].get() : 0;
  return bias == 0 ? 0 : bias - 1 + file_address_of(address);
}

void register_loaded_modules() {
  dl_find_object own;
  if (_dl_find_object(cache, &own) != 0) return;
  const link_map* object = own.dlfo_link_map;
  while (object->l_prev != nullptr) object = object->l_prev;
  for (; object != nullptr; object = object->l_next) id_of(*object);
}

void forget_modules() {
  for (auto& entry : cache) entry.set(0);
  path_in_use.store(false);  // In a forked child, its user is gone.
  unwind::forget_cached_rules();
}

}  // namespace causal::runtime
