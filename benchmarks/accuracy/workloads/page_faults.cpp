// The marked line spends its time in the kernel, in page faults and in calls that no wrapper sees.
#include <cstring>

#include "truth.h"

constexpr std::size_t kSize = 32 << 12;

int main() {
  void* memory = mmap(nullptr, kSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  truth::forever([memory] {
    // clang-format off
    for (int i = static_cast<int>(10.5 * truth::remaining); i > 0; --i) madvise(std::memset(memory, 1, kSize), kSize, MADV_DONTNEED);  // TARGET
    // clang-format on
    WORK(500);
    truth::progress();
  });
  truth::measure();
}
