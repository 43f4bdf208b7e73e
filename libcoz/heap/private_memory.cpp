#include "heap/private_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>
#include <utility>

namespace causal::heap {
namespace {

constexpr std::size_t kSmallestPiece = 64;
constexpr std::size_t kChunkSize = 1 << 20;

unsigned shift_for(std::size_t size) { return std::bit_width(std::max(size, kSmallestPiece) - 1); }

char* map(std::size_t size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, size, MADV_DONTFORK);
  return static_cast<char*>(memory);
}

}  // namespace

void* PrivateMemory::take_bytes(std::size_t size) {
  const unsigned shift = shift_for(size);
  if (shift > kLargestPooledShift) {
    char* memory = map(size);
    if (memory != nullptr) size_ += static_cast<std::int64_t>(size);
    return memory;
  }
  const std::size_t piece = std::size_t{1} << shift;
  Pool& pool = pools_[shift];
  const std::lock_guard hold(pool.lock);
  if (pool.free != nullptr) return std::memset(std::exchange(pool.free, pool.free->next), 0, piece);
  if (pool.unused == pool.end) {
    char* chunk = map(kChunkSize);
    if (chunk == nullptr) return nullptr;
    pool.unused = chunk;
    pool.end = chunk + kChunkSize;
  }
  size_ += static_cast<std::int64_t>(piece);
  return std::exchange(pool.unused, pool.unused + piece);
}

void PrivateMemory::give_back_bytes(void* memory, std::size_t size) {
  const unsigned shift = shift_for(size);
  if (shift > kLargestPooledShift) {
    munmap(memory, size);
    size_ -= static_cast<std::int64_t>(size);
    return;
  }
  Pool& pool = pools_[shift];
  const std::lock_guard hold(pool.lock);
  auto* piece = static_cast<FreePiece*>(memory);
  piece->next = std::exchange(pool.free, piece);
}

}  // namespace causal::heap
