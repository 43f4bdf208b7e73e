#include "runtime/sampling/thread_pool.h"

#include <sys/mman.h>
#include <unistd.h>

#include <new>

namespace causal::runtime {
namespace {

constexpr std::size_t kChunkThreads = 16;
constexpr std::size_t kMostChunks = 4096;
constexpr std::uint32_t kFull = (1U << kChunkThreads) - 1;
// The program's own SA_ONSTACK handlers may run here too.
constexpr std::size_t kStackSize = 128 << 10;
// Each guard page costs two of the 65,530 mappings that a process may have.
constexpr std::size_t kGuardedChunks = 64;
constexpr std::size_t kStacksSize = kChunkThreads * kStackSize;

// In memory, the states of a chunk follow its stacks.
struct Chunk {
  std::atomic<Thread*> threads;
  std::atomic<std::uint32_t> used;
};

constinit Chunk chunks[kMostChunks] = {};

Thread* map_chunk(Chunk& chunk) {
  constexpr std::size_t kStatesSize = kChunkThreads * sizeof(Thread);
  auto* memory =
      static_cast<char*>(address_from(kernel(SYS_mmap, 0, kStacksSize + kStatesSize, PROT_READ | PROT_WRITE,
                                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0)));
  if (memory == nullptr) return nullptr;
  // Perf mappings are absent in a forked child, and not every way of forking runs the fork handlers.
  kernel(SYS_madvise, memory + kStacksSize, kStatesSize, MADV_WIPEONFORK);
  kernel(SYS_madvise, memory, kStacksSize, MADV_NOHUGEPAGE);
  for (std::size_t i = 0; &chunk < chunks + kGuardedChunks && i < kChunkThreads; ++i) {
    kernel(SYS_mprotect, memory + i * kStackSize, getpagesize(), PROT_NONE);
  }
  Thread* present = nullptr;
  auto* threads = reinterpret_cast<Thread*>(memory + kStacksSize);
  if (chunk.threads.compare_exchange_strong(present, threads)) return threads;
  kernel(SYS_munmap, memory, kStacksSize + kStatesSize);
  return present;
}

struct Place {
  Chunk& chunk;
  std::size_t index;
};

Place place_of(const Thread& thread) {
  for (Chunk* chunk = chunks;; ++chunk) {
    const auto offset =
        reinterpret_cast<std::uintptr_t>(&thread) - reinterpret_cast<std::uintptr_t>(chunk->threads.load());
    if (offset < kChunkThreads * sizeof(Thread)) return {*chunk, offset / sizeof(Thread)};
  }
}

}  // namespace

Thread* acquire_thread() {
  for (Chunk& chunk : chunks) {
    for (std::uint32_t used = chunk.used.load(); used != kFull;) {
      Thread* threads = chunk.threads.load();
      if (threads == nullptr) threads = map_chunk(chunk);
      if (threads == nullptr) return nullptr;
      const int index = std::countr_one(used);
      if (chunk.used.compare_exchange_weak(used, used | 1U << index)) return new (threads + index) Thread;
    }
  }
  return nullptr;
}

void release_thread(Thread& thread) {
  const Place place = place_of(thread);
  place.chunk.used.fetch_and(~(1U << place.index));
}

void rouse_threads() {
  for (Chunk* chunk = chunks; chunk != chunks + kMostChunks && chunk->threads.load() != nullptr; ++chunk) {
    for (Thread& thread : std::span(chunk->threads.load(), kChunkThreads)) thread.alarm.set();
  }
}

void release_other_threads(const Thread* survivor) {
  for (Chunk* chunk = chunks; chunk != chunks + kMostChunks && chunk->threads.load() != nullptr; ++chunk)
    chunk->used.store(0);
  if (survivor == nullptr) return;
  const Place place = place_of(*survivor);
  place.chunk.used.store(1U << place.index);
}

stack_t lent_signal_stack(const Thread& thread) {
  const Place place = place_of(thread);
  char* stacks = reinterpret_cast<char*>(place.chunk.threads.load()) - kStacksSize;
  return {
      .ss_sp = stacks + place.index * kStackSize + getpagesize(), .ss_flags = 0, .ss_size = kStackSize - getpagesize()};
}

}  // namespace causal::runtime
