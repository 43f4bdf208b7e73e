// A block from malloc may be freed or moved by an allocator's own functions, and must not count as live afterwards.
// A hook with no next definition is withdrawn, since programs look for these names to learn which allocator they have.
#include "heap/own_free_hooks.h"

#include <cstdlib>

#include "heap/hook_paths.h"
#include "heap/symbol_lookup.h"

using namespace causal::heap;

// Each takes the block first, and at most two more words.
#define EACH_FREE(X)      \
  X(free_sized)           \
  X(free_aligned_sized)   \
  X(dallocx)              \
  X(sdallocx)             \
  X(mi_free)              \
  X(mi_cfree)             \
  X(mi_free_size)         \
  X(mi_free_aligned)      \
  X(mi_free_size_aligned) \
  X(tc_free)              \
  X(tc_cfree)             \
  X(tc_free_sized)

// These take the new size second. The new block is the allocator's own, and is not recorded.
#define EACH_MOVE(X)    \
  X(rallocx)            \
  X(mi_realloc)         \
  X(mi_reallocf)        \
  X(mi_rezalloc)        \
  X(mi_realloc_aligned) \
  X(tc_realloc)

namespace {

using Pointer = void*;
using Word = std::size_t;
using Function = void* (*)(void*, Word, Word);

#define DEFINE(symbol) constinit Function next_##symbol = nullptr;
EACH_FREE(DEFINE)
EACH_MOVE(DEFINE)

Function resolve(const char* name) {
  void* const found = next_definition(name);
  if (found == nullptr) withdraw_definition(name);
  return reinterpret_cast<Function>(found);
}

// Only a weak reference, bound before the withdrawal, comes to these two with no next definition.
void free_by(const Function& next, void* block, Word second, Word third) {
  resolve_allocator();
  if (next == nullptr) return std::free(block);
  if (!ScratchPool::holds(block)) releasing(block, [&] { next(block, second, third); });
}

void* move_by(const Function& next, void* block, Word size, Word third) {
  resolve_allocator();
  if (next == nullptr) return std::realloc(block, size);
  const std::optional<Block> old = may_be_tracked(block) ? set_aside(block) : std::nullopt;
  void* const moved = next(block, size, third);
  if (old) moved == nullptr&& size != 0 ? put_back(block, *old) : count_as_freed(*old);
  return moved;
}

}  // namespace

void causal::heap::resolve_own_frees() {
#define RESOLVE(symbol) next_##symbol = resolve(#symbol);
  EACH_FREE(RESOLVE)
  EACH_MOVE(RESOLVE)
}

// By labels, since a newer libc declares some of them otherwise.
#define HOOK_FREE(symbol)                                                     \
  HOOK void hook_##symbol(void* block, Word second, Word third) asm(#symbol); \
  void hook_##symbol(void* block, Word second, Word third) { free_by(next_##symbol, block, second, third); }
#define HOOK_MOVE(symbol) \
  HOOK Pointer symbol(Pointer block, Word size, Word third) { return move_by(next_##symbol, block, size, third); }

EACH_FREE(HOOK_FREE)
EACH_MOVE(HOOK_MOVE)
