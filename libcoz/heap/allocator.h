// The allocator that the program would have used without us, to which every call is passed on.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "heap/segments.h"

namespace causal::heap {

struct Allocator {
  void* (*malloc)(std::size_t);
  void (*free)(void*);
  void* (*calloc)(std::size_t, std::size_t);
  void* (*realloc)(void*, std::size_t);
  int (*posix_memalign)(void**, std::size_t, std::size_t);
  void* (*aligned_alloc)(std::size_t, std::size_t);
  void* (*memalign)(std::size_t, std::size_t);
  void* (*valloc)(std::size_t);
  void* (*pvalloc)(std::size_t);
  std::size_t (*usable_size)(void*);  // Null if this allocator has none.
  int (*dlclose)(void*);
  shared::AllocatorKind kind;
  bool has_own_pvalloc;

  // The code of an allocator that has its own operator new, or else empty. Some of jemalloc's operators call
  // aligned_alloc: calls from here are not recorded, since the operator's hook records the block.
  std::uintptr_t operators_start;
  std::size_t operators_size;
};

// Valid once resolve_allocator() has returned.
inline constinit Allocator allocator{};

// Thread-safe, and cheap after the first call. It allocates nothing, and takes no lock of libc's.
void resolve_allocator();

bool is_part_of_allocator(const void* code);

// The file of a malloc that the program uses in place of ours, or null.
const char* hidden_allocator();

// Fills in `in_use` and `held`; false if this allocator does not tell them. It takes the allocator's locks.
bool read_allocator_totals(shared::AllocatorReading& reading);

// The bytes of a block that the allocator counts as in use beyond its usable size.
inline std::int64_t block_overhead() { return allocator.kind == shared::AllocatorKind::kGlibc ? sizeof(void*) : 0; }

}  // namespace causal::heap
