#include "run/local/stray_threads.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>

#include <utility>

#include "base/perf/event.h"
#include "base/proc/processes.h"

namespace causal::run {
namespace {

// A thread that has done this much since it was found does work that matters.
constexpr Duration kNotableWork = 100ms;
// Each holds a descriptor. Half of them are kept for threads that have been seen to work.
constexpr std::size_t kMostInvitations = 256;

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
  if (const std::uint32_t arrivals = ledger.arrivals.get(); std::exchange(arrivals_, arrivals) != arrivals) {
    known_.clear();
    strays_.clear();
  }
  const bool may_invite = segments_.orders().period.get() > 0ns && ledger.sandboxed_processes.get() == 0;
  auto invitations = static_cast<std::size_t>(
      std::ranges::count_if(strays_, [](const auto& entry) { return static_cast<bool>(entry.second.invitation); }));
  std::set<int> known;
  std::map<int, Stray> strays;
  int working = 0;
  for (const int id : processes) {
    const bool shares_ids = proc::inner_id_of(id, id) == id;
    for (const int thread : proc::threads_of(id)) {
      const auto has_joined = [&] {
        const std::uint64_t key = protocol::thread_key(shares_ids ? thread : proc::inner_id_of(id, thread));
        return ledger.known_threads.contains(key) || ledger.invited_threads.contains(key);
      };
      if (known_.contains(thread) || has_joined()) known.insert(thread);
      if (known.contains(thread)) continue;
      // A new thread is unknown for its first microseconds.
      const Duration user_time = proc::user_time_of(id, thread);
      if (user_time == 0ns) continue;
      auto earlier = strays_.extract(thread);
      Stray& stray = strays[thread] = earlier ? std::move(earlier.mapped()) : Stray{user_time};
      const bool has_room = invitations < kMostInvitations / (user_time > stray.first_user_time ? 1 : 2);
      if (!stray.invitation && may_invite && has_room && is_libc_thread(thread))
        stray.invitation = invite(thread), ++invitations;
      if (user_time - stray.first_user_time >= kNotableWork) ++working;
    }
  }
  known_ = std::move(known);
  strays_ = std::move(strays);
  most_ = std::max(most_, working);
}

}  // namespace causal::run
