// C++'s operators are passed on to their next definition, so that replacements and new-handlers work as before.
// libstdc++'s call malloc and are recorded there. jemalloc's and tcmalloc's do not, and are recorded here.
// An operator with no next definition, as in a C program, is withdrawn, so that a plug-in finds the one that it brings.
#include "heap/operator_hooks.h"

#include <cstdlib>

#include "heap/hook_paths.h"
#include "heap/symbol_lookup.h"

using namespace causal::heap;

// Each takes at most three arguments, all in registers. The last column is the argument that holds an alignment.
#define EACH_NEW(X)                             \
  X(_Znwm, 0)                                   \
  X(_Znam, 0)                                   \
  X(_ZnwmRKSt9nothrow_t, 0)                     \
  X(_ZnamRKSt9nothrow_t, 0)                     \
  X(_ZnwmSt11align_val_t, second)               \
  X(_ZnamSt11align_val_t, second)               \
  X(_ZnwmSt11align_val_tRKSt9nothrow_t, second) \
  X(_ZnamSt11align_val_tRKSt9nothrow_t, second)

#define EACH_DELETE(X)                   \
  X(_ZdlPv)                              \
  X(_ZdaPv)                              \
  X(_ZdlPvm)                             \
  X(_ZdaPvm)                             \
  X(_ZdlPvRKSt9nothrow_t)                \
  X(_ZdaPvRKSt9nothrow_t)                \
  X(_ZdlPvSt11align_val_t)               \
  X(_ZdaPvSt11align_val_t)               \
  X(_ZdlPvmSt11align_val_t)              \
  X(_ZdaPvmSt11align_val_t)              \
  X(_ZdlPvSt11align_val_tRKSt9nothrow_t) \
  X(_ZdaPvSt11align_val_tRKSt9nothrow_t)

namespace {

using Word = std::size_t;
using New = void* (*)(Word, Word, Word);
using Delete = void (*)(void*, Word, Word);

struct Operator {
  const char* name;
  void* next = nullptr;
  bool bypasses_malloc = false;

  void resolve() {
    void* const found = next_definition(name);
    if (found == nullptr) withdraw_definition(name);
    bypasses_malloc = is_part_of_allocator(found);
    next = found;
  }
};

#define DEFINE(symbol, ...) constinit Operator operator_##symbol{#symbol};
EACH_NEW(DEFINE)
EACH_DELETE(DEFINE)

// An exception may pass through, so nothing here may need cleaning up.
[[gnu::noinline]] void* new_slowly(Word size, Word second, Word third, const Operator& which, Word alignment) {
  resolve_allocator();
  if (which.next != nullptr) {
    void* const block = reinterpret_cast<New>(which.next)(size, second, third);
    if (which.bypasses_malloc) track(block, size);
    return block;
  }
  // Only a weak reference, bound before the withdrawal, leads here.
  return alignment != 0 ? aligned_alloc(alignment, size) : std::malloc(size);
}

[[gnu::noinline]] void delete_slowly(void* block, Word second, Word third, const Operator& which) {
  resolve_allocator();
  if (which.next == nullptr) return std::free(block);
  if (which.bypasses_malloc) untrack(block);
  reinterpret_cast<Delete>(which.next)(block, second, third);
}

}  // namespace

void* causal::heap::resolve_operators() {
#define RESOLVE(symbol, ...) operator_##symbol.resolve();
  EACH_NEW(RESOLVE)
  EACH_DELETE(RESOLVE)
  return operator__Znwm.bypasses_malloc ? operator__Znwm.next : nullptr;
}

#define HOOK_NEW(symbol, alignment)                                                                     \
  HOOK void* symbol(Word size, Word second, Word third) {                                               \
    const Operator& which = operator_##symbol;                                                          \
    if (which.next != nullptr && (!which.bypasses_malloc || passes_unsampled(this_thread.gap, size))) { \
      return reinterpret_cast<New>(which.next)(size, second, third);                                    \
    }                                                                                                   \
    return new_slowly(size, second, third, which, alignment);                                           \
  }

#define HOOK_DELETE(symbol)                                                           \
  HOOK void symbol(void* block, Word second, Word third) {                            \
    const Operator& which = operator_##symbol;                                        \
    if (which.next != nullptr && !(which.bypasses_malloc && may_be_tracked(block))) { \
      return reinterpret_cast<Delete>(which.next)(block, second, third);              \
    }                                                                                 \
    delete_slowly(block, second, third, which);                                       \
  }

EACH_NEW(HOOK_NEW)
EACH_DELETE(HOOK_DELETE)
