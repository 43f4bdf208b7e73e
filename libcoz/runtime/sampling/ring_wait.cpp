#include "runtime/sampling/ring_wait.h"

#include <fcntl.h>

#include <algorithm>
#include <charconv>
#include <string_view>

#include "runtime/sampling/kernel.h"
#include "runtime/sampling/signal.h"

namespace causal::runtime {
namespace {

bool is_ring(int descriptor) {
  constexpr std::string_view kName = "anon_inode:[io_uring]";
  constexpr std::size_t kFolderSize = 21;
  char path[32] = "/proc/thread-self/fd/";
  std::to_chars(path + kFolderSize, std::end(path) - 1, descriptor);
  char target[kName.size() + 1];
  return kernel(SYS_readlinkat, AT_FDCWD, path, target, sizeof target) == kName.size() &&
         std::ranges::mismatch(kName, target).in1 == kName.end();
}

// The program must see the EINTR of a signal of its own.
bool has_other_signal(const ucontext_t& context) {
  std::uint64_t pending = 0;
  kernel(SYS_rt_sigpending, &pending, sizeof pending);
  return (pending & ~context.uc_sigmask.__val[0] & ~kSignalBit) != 0;
}

}  // namespace

bool resume_ring_wait(ucontext_t& context) {
  const std::optional<int> ring = ring_of_interrupted_wait(context);
  if (!ring || (*ring >= 0 && !is_ring(*ring)) || has_other_signal(context)) return false;
  repeat_ring_wait(context);
  return true;
}

}  // namespace causal::runtime
