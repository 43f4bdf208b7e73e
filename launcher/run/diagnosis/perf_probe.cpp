#include "run/diagnosis/perf_probe.h"

#include <fcntl.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <utility>
#include <vector>

#include "base/perf/event.h"
#include "protocol/layout.h"

namespace causal::diagnosis {
namespace {

using Clock = std::chrono::steady_clock;

Descriptor open_on_self(perf_event_attr attributes) {
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  return perf::open_event(attributes);
}

// An event on the calling thread that signals it at each overflow, as the runtime's do.
class SignallingEvent {
 public:
  explicit SignallingEvent(const perf_event_attr& attributes, bool sends_signals = true)
      : previous_(std::signal(SIGURG, [](int) { signals = signals + 1; })), descriptor_(open_on_self(attributes)) {
    if (!is_open() || !sends_signals) return;
    const f_owner_ex owner{F_OWNER_TID, static_cast<pid_t>(syscall(SYS_gettid))};
    fcntl(descriptor_.number(), F_SETOWN_EX, &owner);
    fcntl(descriptor_.number(), F_SETSIG, SIGURG);
    fcntl(descriptor_.number(), F_SETFL, O_ASYNC);
  }
  ~SignallingEvent() {
    descriptor_ = {};  // No signal may follow the change of handler.
    std::signal(SIGURG, previous_);
  }
  SignallingEvent(const SignallingEvent&) = delete;
  SignallingEvent& operator=(const SignallingEvent&) = delete;

  bool is_open() const { return static_cast<bool>(descriptor_); }
  std::uint64_t count() const {
    std::uint64_t value = 0;
    return read(descriptor_.number(), &value, sizeof value) > 0 ? value : 0;
  }

  static inline volatile std::sig_atomic_t signals = 0;

 private:
  void (*previous_)(int);
  Descriptor descriptor_;
};

std::chrono::nanoseconds median(std::vector<std::chrono::nanoseconds> times) {
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

[[gnu::noinline]] void trapped_function() { asm volatile(""); }

}  // namespace

PerfWarmer::PerfWarmer()
    : descriptor_(open_on_self({.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .disabled = 1})) {}

// The interrupt and the handler both fall between the reading of the clock two turns ago and this one.
std::optional<std::chrono::nanoseconds> sample_cost() {
  using namespace std::chrono_literals;
  constexpr std::size_t kSamples = 15;
  const SignallingEvent event(
      {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK, .sample_period = 130'000});
  if (!event.is_open()) return std::nullopt;
  std::vector<std::chrono::nanoseconds> times;
  Clock::time_point earlier = Clock::now(), last = earlier;
  const Clock::time_point limit = last + 20ms;
  for (std::sig_atomic_t seen = SignallingEvent::signals; times.size() < kSamples && last < limit;) {
    const std::sig_atomic_t before = std::exchange(seen, +SignallingEvent::signals);
    const Clock::time_point time = Clock::now();
    if (seen != before) times.push_back(time - earlier);
    earlier = std::exchange(last, time);
  }
  // At the real period the caches have gone cold, and a sample takes about a third longer.
  return times.size() > 2 ? std::optional(median(times) * 4 / 3) : std::nullopt;
}

std::optional<std::chrono::nanoseconds> breakpoint_cost() {
  perf_event_attr attributes{.type = PERF_TYPE_BREAKPOINT, .sample_period = 1};
  attributes.bp_type = HW_BREAKPOINT_X;
  attributes.bp_addr = reinterpret_cast<std::uintptr_t>(&trapped_function);
  attributes.bp_len = protocol::kInstructionBreakpointLength;
  const SignallingEvent event(attributes, protocol::kBreakpointsSignal);
  if (!event.is_open()) return std::nullopt;
  std::vector<std::chrono::nanoseconds> times(101);
  for (auto& time : times) {
    const auto start = Clock::now();
    trapped_function();
    time = Clock::now() - start;
  }
  return event.count() == times.size() ? std::optional(median(times)) : std::nullopt;
}

}  // namespace causal::diagnosis
