// syscall(), through which Rust and the C++ library reach the futex.
#include <linux/seccomp.h>

#include <cerrno>

#include "runtime/hooks/rules.h"
#include "runtime/sampling/service.h"

namespace causal::runtime {
namespace {

using protocol::WaitClass;

constexpr long kFutexWaitv = 449;  // On every processor. Headers from before Linux 5.16 lack it.
constexpr long kCloseRange = 436;  // The same, before 5.9.

CAUSAL_NEXT(syscall);

long close_range_by_number(long first, long last, long flags) {
  return next_syscall.as<long(long, ...)>()(kCloseRange, first, last, flags);
}

// What ends the call if it blocks; nothing for a call that is not accounted for.
std::optional<WaitClass> usual_end(long number) {
  switch (number) {
    case SYS_futex:
    case kFutexWaitv: return WaitClass::kNone;
    case SYS_io_getevents:
    case SYS_io_uring_enter: return active_thread() != nullptr ? wait_for_completion() : WaitClass::kFile;
    case SYS_nanosleep:
    case SYS_clock_nanosleep: return WaitClass::kSleep;
    default: return std::nullopt;
  }
}

}  // namespace

CAUSAL_EXPORT(long, syscall, long number, long a, long b, long c, long d, long e, long f) {
  auto* const next = next_syscall.as<long(long, ...)>();
  const bool sets_filter = number == SYS_seccomp && static_cast<int>(a) == SECCOMP_SET_MODE_FILTER && c != 0;
  if (sets_filter) rule::enter_sandbox();
  if (number == SYS_sigaltstack) return rule::sigaltstack(next_syscall, {{a, b}}, CAUSAL_CALLER);
  if (number == SYS_close && service_descriptor_among(a, a) >= 0) return 0;
  if (number == kCloseRange) {
    Next by_number;
    by_number.address.set(reinterpret_cast<void*>(&close_range_by_number));
    return rule::close_range(by_number, {{a, b, c}}, CAUSAL_CALLER);
  }
  const std::optional<WaitClass> wait = is_sampling() ? usual_end(number) : std::nullopt;
  if (!wait) return next(number, a, b, c, d, e, f);
  const Call call(CAUSAL_CALLER);
  const long result = next(number, a, b, c, d, e, f);
  if (std::optional<EndedCall> ended = call.end())
    ended->finish(result == -1 && errno == ETIMEDOUT ? WaitClass::kTimeout : *wait);
  return result;
}

}  // namespace causal::runtime
