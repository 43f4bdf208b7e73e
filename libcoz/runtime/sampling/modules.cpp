#include "runtime/sampling/modules.h"

#include "loader/loaded_modules.h"
#include "loader/objects.h"
#include "runtime/sampling/process.h"
#include "unwind/stack_walker.h"

namespace causal::runtime {
namespace {

using protocol::ModuleId;

// The load bias plus one.
constinit Relaxed<std::uintptr_t> biases[protocol::kMostModules];
constinit std::atomic<ModuleId> executable{protocol::kUnknownModule};

ModuleId id_of(const link_map& object) {
  const ModuleId id = loader::module_of(process.ledger->modules, object);
  if (id == protocol::kUnknownModule) return id;
  Relaxed<std::uintptr_t>& bias = biases[static_cast<std::size_t>(id)];
  if (bias.get() != object.l_addr + 1) bias.set(object.l_addr + 1);
  return id;
}

[[gnu::constructor]] void register_at_load() {
  if (join_run()) register_loaded_modules();
}

}  // namespace

protocol::CodeAddress to_code_address(std::uintptr_t address) {
  const link_map* object = loader::object_at(reinterpret_cast<const void*>(address));
  if (object == nullptr) return protocol::code_address(protocol::kUnknownModule, 0);
  return protocol::code_address(id_of(*object), address - object->l_addr);
}

std::uintptr_t to_runtime_address(protocol::CodeAddress address) {
  const auto id = static_cast<std::size_t>(module_of(address));
  const std::uintptr_t bias = id < protocol::kMostModules ? biases[id].get() : 0;
  return bias == 0 ? 0 : bias - 1 + file_address_of(address);
}

ModuleId own_executable() { return executable.load(std::memory_order_relaxed); }

void register_loaded_modules() {
  if (own_executable() != protocol::kUnknownModule || process.sandboxed.get()) return;
  loader::enter_initial_modules(process.ledger->modules);
  for (const link_map* object = &loader::last_initial_object(); object != nullptr; object = object->l_prev)
    id_of(*object);
  executable.store(id_of(loader::first_object()));
}

void register_opened_module(const link_map& object) {
  loader::enter_opened_module(process.ledger->modules, object);
  id_of(object);
}

void forget_modules() {
  loader::forget_unloaded_modules();
  unwind::forget_cached_rules();
}

}  // namespace causal::runtime
