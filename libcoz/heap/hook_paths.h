// The two paths that every allocating or freeing hook takes. When sampling, most calls end as a jump to the allocator.
#pragma once

#include <cstddef>

#include "heap/allocator.h"
#include "heap/sampler.h"
#include "heap/scratch_pool.h"
#include "heap/tracker.h"

#define HOOK extern "C" [[gnu::visibility("default")]]

namespace causal::heap {

template <typename Allocate>
[[gnu::noinline]] void* allocate_and_track(std::size_t size, Allocate allocate) {
  if (this_thread.activity == Activity::kSettingUp) return ScratchPool::allocate(size);
  resolve_allocator();
  void* block = nullptr;
  {
    const Doing passing_on(Activity::kRecording);  // An allocator's calloc may call malloc.
    block = allocate();
  }
  track(block, size);
  return block;
}

// A thread has a gap only once it has been through the slow path, and so the allocator has been resolved.
template <typename Allocate>
[[gnu::always_inline]] inline void* allocating(std::size_t size, Allocate allocate) {
  const auto caller = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
  if (caller - allocator.operators_start < allocator.operators_size) return allocate();
  return passes_unsampled(this_thread.gap, size) ? allocate() : allocate_and_track(size, allocate);
}

template <typename Release>
[[gnu::noinline]] void untrack_and_release(void* block, Release release) {
  untrack(block);
  release();
}

template <typename Release>
[[gnu::always_inline]] inline void releasing(void* block, Release release) {
  may_be_tracked(block) ? untrack_and_release(block, release) : release();
}

}  // namespace causal::heap
