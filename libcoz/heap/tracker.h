// Records the process's allocations and frees. Every function leaves errno alone.
#pragma once

#include <link.h>

#include <cstddef>
#include <cstdint>
#include <optional>

#include "heap/block_table.h"
#include "heap/this_thread.h"

namespace causal::heap {

// Null until the first block has been recorded; a forked child finds it empty.
inline constinit std::atomic<const BlockTable*> live_blocks = nullptr;

// The quick test that lets most frees pass when sampling.
inline bool may_be_tracked(const void* block) {
  const BlockTable* table = live_blocks.load(std::memory_order_relaxed);
  return table != nullptr && table->may_hold(reinterpret_cast<std::uintptr_t>(block));
}

// For a new block that did not pass inside this_thread.gap. A null block is ignored.
void track(void* block, std::size_t size);

// Before the block is really freed, after which another thread may be given its address.
void untrack(void* block);

// The same in two steps, for realloc: it may fail, and then the block is still live.
std::optional<Block> set_aside(void* block);
void count_as_freed(Block block);
void put_back(void* address, Block block);

void note_library_opened(const link_map& library);
void note_library_unloaded();

}  // namespace causal::heap
