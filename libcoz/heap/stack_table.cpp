#include "heap/stack_table.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>
#include <mutex>
#include <string_view>

#include "heap/symbol_lookup.h"

namespace causal::heap {
namespace {

// A library keeps the name that it was opened by, which may be relative.
void write_absolute(shared::Path& path, const char* name) {
  path = {};
  if (name[0] != '/' && syscall(SYS_getcwd, path.data(), path.size() - 2) > 0) path[std::strlen(path.data())] = '/';
  const std::size_t used = std::strlen(path.data());
  std::memcpy(path.data() + used, name, strnlen(name, path.size() - 1 - used));
}

}  // namespace

std::uint32_t StackTable::module_named(const char* name, shared::ProcessHeap& heap, PrivateMemory& memory) {
  shared::Path path;
  write_absolute(path, *name != '\0' ? name : heap.program.data());
  std::uint64_t key = 0;
  for (const char letter : std::string_view(path.data())) key = mix(key, letter);
  if (const std::uint64_t known = modules_by_name_.find(key)) return known;
  const std::size_t index = modules_.append(heap.modules, [&](shared::Path& entry) { entry = path; });
  if (index == shared::Modules::kCapacity) return 0;
  modules_by_name_.insert(key, index + 1, memory);
  return index + 1;
}

shared::StackId StackTable::intern(std::span<const std::uintptr_t> addresses, shared::ProcessHeap& heap,
                                   PrivateMemory& memory) {
  const link_map* const ours = our_object();
  const std::lock_guard hold(lock_);
  if (heap.stacks.count == 0) stacks_.append(heap.stacks, [](shared::StackNode&) {});  // The root.
  std::uint32_t stack = 0;
  for (auto address = addresses.rbegin(); address != addresses.rend(); ++address) {
    shared::StackNode node{shared::StackId{stack}, 0, *address};
    if (const link_map* library = object_of(reinterpret_cast<void*>(*address))) {
      if (library == ours) continue;
      const auto record = reinterpret_cast<std::uintptr_t>(library);
      node.module = modules_by_record_.find(record);
      if (node.module == 0) {
        node.module = module_named(library->l_name, heap, memory);
        if (node.module != 0) modules_by_record_.insert(record, node.module, memory);
      }
      node.address -= library->l_addr;
    }
    const std::uint64_t key = mix(mix(0, std::uint64_t{stack} << 32 | node.module), node.address);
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

void StackTable::forget_libraries(PrivateMemory& memory) {
  const std::lock_guard hold(lock_);
  modules_by_record_.clear(memory);
}

}  // namespace causal::heap
