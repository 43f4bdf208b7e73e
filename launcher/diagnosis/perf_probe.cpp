#include "diagnosis/perf_probe.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "process/procfs.h"

namespace causal::diagnosis {
namespace {

int open_on_self(perf_event_attr attributes) {
  attributes.size = sizeof attributes;
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  return static_cast<int>(syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
}

[[gnu::noinline]] void trapped_function() { asm volatile(""); }

}  // namespace

Refusal explain_refusal(int error, std::optional<int> paranoid, bool filtered) {
  if (error == EACCES && paranoid > 2) {
    return {fmt::format("kernel.perf_event_paranoid is {}", *paranoid),
            "Allow them with `sudo sysctl kernel.perf_event_paranoid=2`."};
  }
  if (filtered && (error == EPERM || error == ENOSYS || error == EACCES)) {
    return {"a seccomp filter refuses perf_event_open",
            "In a container, allow that call: Docker does with --cap-add PERFMON."};
  }
  if (error == EACCES || error == EPERM) {
    return {"a security policy refuses perf_event_open", "Look for the refusal in the logs of SELinux or AppArmor."};
  }
  return {fmt::format("this kernel has no perf events ({})", std::strerror(error)),
          "Use a kernel built with CONFIG_PERF_EVENTS."};
}

std::optional<Refusal> perf_refusal() {
  // The kernel checks permission first, and only then finds that there is no such event.
  const int descriptor = open_on_self({.type = PERF_TYPE_SOFTWARE, .config = ~std::uint64_t{0} >> 33});
  const int error = errno;
  if (descriptor >= 0) close(descriptor);
  if (descriptor >= 0 || error == ENOENT) return std::nullopt;
  return explain_refusal(error, process::perf_paranoia(), prctl(PR_GET_SECCOMP) > 0);
}

PerfWarmer::PerfWarmer()
    : descriptor_(open_on_self({.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .disabled = 1})) {}

PerfWarmer::~PerfWarmer() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::optional<std::chrono::nanoseconds> breakpoint_cost() {
  perf_event_attr attributes{.type = PERF_TYPE_BREAKPOINT, .sample_period = 1};
  attributes.bp_type = HW_BREAKPOINT_X;
  attributes.bp_addr = reinterpret_cast<std::uintptr_t>(&trapped_function);
  attributes.bp_len = sizeof(long);
  const int descriptor = open_on_self(attributes);
  if (descriptor < 0) return std::nullopt;
  const auto previous = std::signal(SIGURG, [](int) {});
  const f_owner_ex owner{F_OWNER_TID, gettid()};
  fcntl(descriptor, F_SETOWN_EX, &owner);
  fcntl(descriptor, F_SETSIG, SIGURG);
  fcntl(descriptor, F_SETFL, O_ASYNC);
  std::array<std::chrono::nanoseconds, 101> times{};
  for (auto& time : times) {
    const auto start = std::chrono::steady_clock::now();
    trapped_function();
    time = std::chrono::steady_clock::now() - start;
  }
  std::uint64_t count = 0;
  const bool works = read(descriptor, &count, sizeof count) > 0 && count == times.size();
  close(descriptor);
  std::signal(SIGURG, previous);
  std::sort(times.begin(), times.end());
  return works ? std::optional(times[times.size() / 2]) : std::nullopt;
}

}  // namespace causal::diagnosis
