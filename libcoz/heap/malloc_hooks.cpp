#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "glibc/find_object.h"
#include "heap/hook_paths.h"
#include "heap/symbol_lookup.h"
#include "loader/deep_binding.h"
#include "loader/objects.h"

using namespace causal::heap;

namespace {

[[gnu::noinline]] void* move_from_scratch(void* block, std::size_t size) {
  void* const moved = malloc(size);
  if (moved != nullptr) std::memcpy(moved, block, std::min(size, ScratchPool::size_of(block)));
  return moved;
}

[[gnu::noinline]] void* reallocate_tracked(void* block, std::size_t size) {
  const std::optional<Block> old = set_aside(block);
  void* moved = nullptr;
  {
    const Doing passing_on(Activity::kRecording);
    moved = allocator.realloc(block, size);
  }
  if (old) moved == nullptr&& size != 0 ? put_back(block, *old) : count_as_freed(*old);
  if (!passes_unsampled(this_thread.gap, size)) track(moved, size);
  return moved;
}

[[gnu::noinline]] void free_before_resolving(void* block) {
  if (block == nullptr) return;
  resolve_allocator();
  allocator.free(block);
}

}  // namespace

HOOK void* malloc(std::size_t size) noexcept {
  return allocating(size, [=] { return allocator.malloc(size); });
}

HOOK void free(void* block) noexcept {
  if (ScratchPool::holds(block)) return;
  if (allocator.free == nullptr) return free_before_resolving(block);
  releasing(block, [=] { allocator.free(block); });
}

// A product that overflows makes the allocator fail, and so is never recorded.
HOOK void* calloc(std::size_t count, std::size_t size) noexcept {
  return allocating(count * size, [=] { return allocator.calloc(count, size); });
}

HOOK void* realloc(void* block, std::size_t size) noexcept {
  if (ScratchPool::holds(block)) return move_from_scratch(block, size);
  if (may_be_tracked(block) || (block != nullptr && this_thread.activity == Activity::kSettingUp)) {
    return reallocate_tracked(block, size);
  }
  return allocating(size, [=] { return allocator.realloc(block, size); });
}

HOOK void* reallocarray(void* block, std::size_t count, std::size_t size) noexcept {
  std::size_t total = 0;
  if (!__builtin_mul_overflow(count, size, &total)) return realloc(block, total);
  errno = ENOMEM;
  return nullptr;
}

HOOK int posix_memalign(void** result, std::size_t alignment, std::size_t size) noexcept {
  int failure = ENOMEM;
  allocating(size, [&] {
    failure = allocator.posix_memalign(result, alignment, size);
    return failure == 0 ? *result : nullptr;
  });
  return failure;
}

HOOK void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return allocating(size, [=] { return allocator.aligned_alloc(alignment, size); });
}

HOOK void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return allocating(size, [=] { return allocator.memalign(alignment, size); });
}

HOOK void* valloc(std::size_t size) noexcept {
  return allocating(size, [=] { return allocator.valloc(size); });
}

// jemalloc has none, and could not tell the size of a block from glibc's.
HOOK void* pvalloc(std::size_t size) noexcept {
  resolve_allocator();
  const auto allocate = [=] { return allocator.pvalloc(size); };
  return allocator.has_own_pvalloc ? allocating(size, allocate) : allocate();
}

// Sees each library that the program opens; loader/objects.h tells how.
HOOK void __gmon_start__() noexcept {
  const link_map* library = causal::loader::newly_opened_object(__builtin_return_address(0));
  if (library == nullptr) return;
  causal::loader::route_through_wrappers(*library, next_definition);
  note_library_opened(*library);
}

HOOK int dlclose(void* library) noexcept {
  resolve_allocator();
  const int status = causal::glibc::close_library(allocator.dlclose, library);
  note_library_unloaded();
  return status;
}
