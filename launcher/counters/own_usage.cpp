#include "counters/own_usage.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <utility>

#include "base/terminal/amounts.h"

namespace causal::counters {

OwnUsage::Reading OwnUsage::read() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto length = [](timeval time) {
    return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
  };
  return {std::chrono::steady_clock::now(), length(usage.ru_utime), length(usage.ru_stime),
          static_cast<double>(usage.ru_maxrss) * 1024};
}

std::string OwnUsage::text() {
  const Reading earlier = std::exchange(last_, read());
  const std::chrono::duration<double> percent = (last_.time - earlier.time) / 100;
  return fmt::format("own usage: {:.1f}% of a core in user mode, {:.1f}% in the kernel, {} at most",
                     (last_.user - earlier.user) / percent, (last_.system - earlier.system) / percent,
                     terminal::bytes_text(last_.peak_bytes));
}

}  // namespace causal::counters
