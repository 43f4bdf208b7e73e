#include "heap/stack_table.h"

#include <mutex>

#include "loader/loaded_modules.h"
#include "loader/objects.h"

namespace causal::heap {

shared::StackId StackTable::intern(std::span<const std::uintptr_t> addresses, loader::ModuleTable& modules,
                                   shared::ProcessHeap& heap, PrivateMemory& memory) {
  const link_map* const ours = &loader::own_object();
  const std::lock_guard hold(lock_);
  if (heap.stacks.count == 0) stacks_.append(heap.stacks, [](shared::StackNode&) {});  // The root.
  std::uint32_t stack = 0;
  for (auto address = addresses.rbegin(); address != addresses.rend(); ++address) {
    shared::StackNode node{shared::StackId{stack}, loader::kUnknownModule, *address};
    if (const link_map* library = loader::object_at(reinterpret_cast<void*>(*address))) {
      if (library == ours) continue;
      node.module = loader::module_of(modules, *library);
      node.address -= library->l_addr;
    }
    const std::uint64_t key =
        mix(mix(0, std::uint64_t{stack} << 32 | static_cast<std::uint64_t>(node.module)), node.address);
    stack = nodes_.find(key);
    if (stack != 0) continue;
    stack = stacks_.append(heap.stacks, [&](shared::StackNode& entry) { entry = node; });
    if (stack == shared::Stacks::kCapacity) {
      ++heap.lost_stacks;
      return {};
    }
    nodes_.insert(key, stack, memory);
  }
  return shared::StackId{stack};
}

}  // namespace causal::heap
