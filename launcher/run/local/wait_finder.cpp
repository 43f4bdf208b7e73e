#include "run/local/wait_finder.h"

#include "base/proc/processes.h"

namespace causal::run {
namespace {

constexpr Duration kShortestInterval = 1ms;
constexpr Duration kLongestInterval = 200ms;
// A debug register is not spent on a place where a thread was seen only once.
constexpr int kLeastSightings = 2;

}  // namespace

void WaitFinder::look(Instant time) {
  if (time < next_look_) return;
  bool has_looked = false;
  bool has_found = false;
  for (Relaxed<protocol::ThreadName>& slot : session_.ledger().inline_waiters) {
    const protocol::ThreadName waiter = slot.get();
    if (waiter.thread <= 0) continue;
    slot.set({});
    has_looked = true;
    has_found = name_site(waiter) || has_found;
  }
  if (!has_looked) return;
  interval_ = std::clamp(has_found ? 0ns : interval_ * 9 / 8, kShortestInterval, kLongestInterval);
  next_look_ = time + interval_;
}

bool WaitFinder::name_site(protocol::ThreadName waiter) {
  protocol::Orders& orders = session_.orders();
  const std::uint32_t count = orders.wait_site_count.load();
  const protocol::ThreadName outer = segments_.outer_name(waiter);
  const std::optional<proc::BlockedCall> call = proc::blocked_call_of(outer.process, outer.thread);
  if (count >= protocol::Orders::kMostWaitSites || !call ||
      protocol::inline_wait_of(call->number) == protocol::InlineWait::kNone)
    return false;
  if (++sightings_[{waiter.process, call->next_instruction}] != kLeastSightings || !breakpoints_.is_available())
    return false;
  orders.wait_sites[count] = {waiter.process, static_cast<int>(call->number), call->next_instruction};
  orders.wait_site_count.store(count + 1, std::memory_order_release);
  return true;
}

}  // namespace causal::run
