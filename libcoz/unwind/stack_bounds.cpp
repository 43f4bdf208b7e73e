#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "kernel/system_call.h"
#include "unwind/stack_walker.h"

namespace causal::unwind {
namespace {

// glibc puts a thread's descriptor at the top of its stack, and records in it the block's address, its size and its
// guard's size, in that order. Their offset varies by version, so they are known by describing a block that ends
// just above the descriptor. The main thread's descriptor has no such block.
StackBounds created_thread_bounds() {
  constexpr std::size_t kWordsSearched = 2048 / sizeof(std::uintptr_t);
  constexpr std::uintptr_t kLowestMapping = 1 << 16;
  constexpr std::uintptr_t kSmallestStack = 1 << 14;
  constexpr std::uintptr_t kLargestStaticTls = 1 << 26;
  const std::uintptr_t descriptor = pthread_self();
  const auto* const words = reinterpret_cast<const std::uintptr_t*>(descriptor);
  for (std::size_t i = 0; i + 2 < kWordsSearched; ++i) {
    const std::uintptr_t block = words[i], size = words[i + 1], guard = words[i + 2];
    if (block < kLowestMapping || block >= descriptor || size < kSmallestStack || size >= descriptor) continue;
    const std::uintptr_t below = descriptor - block;
    if (below < size && size - below < kLargestStaticTls && guard < below && guard % 4096 == 0) {
      return {block + guard, descriptor};
    }
  }
  return {};
}

// The kernel puts AT_RANDOM's bytes above the first frame, and keeps other mappings out of the stack's reach.
StackBounds main_thread_bounds() {
  constexpr rlim_t kLargestStack = rlim_t{1} << 32;
  const std::uintptr_t high = getauxval(AT_RANDOM);
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  return {high - std::min({limit.rlim_cur, kLargestStack, high}), high};
}

}  // namespace

StackBounds current_stack_bounds() {
  // Asked first, since the only thread of a child that another thread forked has the process's id too.
  const StackBounds bounds = created_thread_bounds();
  return bounds.high == 0 && kernel(SYS_gettid) == getpid() ? main_thread_bounds() : bounds;
}

}  // namespace causal::unwind
