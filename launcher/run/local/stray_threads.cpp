#include "run/local/stray_threads.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>

#include "base/perf/event.h"
#include "base/proc/processes.h"

namespace causal::run {
namespace {

// A thread that has done this much since it was found does work that matters.
constexpr Duration kNotableWork = 100ms;
constexpr std::size_t kMostStrays = 256;  // Each holds a descriptor.

// glibc registers such a list for each of its threads. One made by a bare clone() has no storage for the runtime.
bool is_libc_thread(int thread) {
  void* head = nullptr;
  std::size_t size = 0;
  return syscall(SYS_get_robust_list, thread, &head, &size) == 0 && head != nullptr;
}

Descriptor invite(int thread) {
  perf_event_attr attributes{.type = PERF_TYPE_SOFTWARE,
                             .size = sizeof attributes,
                             .config = PERF_COUNT_SW_TASK_CLOCK,
                             .sample_period = 100'000,
                             .disabled = 1,
                             .exclude_kernel = 1,
                             .exclude_hv = 1};
  attributes.remove_on_exec = 1;  // The next program has no handler for the signal.
  Descriptor event = perf::open_event(attributes, {.thread = thread});
  const f_owner_ex owner{F_OWNER_TID, thread};
  // An event that is enabled for one overflow signals with POLL_HUP, by which the runtime knows it.
  if (fcntl(event.number(), F_SETOWN_EX, &owner) == 0 && fcntl(event.number(), F_SETSIG, protocol::kSignal) == 0 &&
      fcntl(event.number(), F_SETFL, O_ASYNC) == 0)
    ioctl(event.number(), PERF_EVENT_IOC_REFRESH, 1);
  return event;
}

}  // namespace

void StrayThreads::look(const std::vector<int>& processes) {
  const protocol::Ledger& ledger = segments_.ledger();
  const bool may_invite = segments_.orders().period.get() > 0ns && ledger.health.sandboxed_processes.get() == 0;
  std::set<int> known;
  std::map<int, Stray> strays;
  int working = 0;
  for (const int id : processes) {
    for (const int thread : proc::threads_of(id)) {
      const std::uint64_t key = protocol::thread_key(thread);
      if (known_.contains(thread) || ledger.known_threads.contains(key) || ledger.invited_threads.contains(key))
        known.insert(thread);
      if (known.contains(thread) || strays.size() == kMostStrays) continue;
      // A new thread is unknown for its first microseconds.
      const Duration user_time = proc::user_time_of(id, thread);
      if (user_time == 0ns) continue;
      auto earlier = strays_.extract(thread);
      Stray& stray = strays[thread] = earlier ? std::move(earlier.mapped()) : Stray{user_time};
      if (!earlier && may_invite && is_libc_thread(thread)) stray.invitation = invite(thread);
      if (user_time - stray.first_user_time >= kNotableWork) ++working;
    }
  }
  known_ = std::move(known);
  strays_ = std::move(strays);
  most_ = std::max(most_, working);
}

}  // namespace causal::run
