#include "run/session.h"

#include <algorithm>

namespace causal::run {
namespace {

// Long enough for the launcher to read a large unit of debug information between two calls.
constexpr Duration kAliveFor = 1s;
constexpr Duration kRefreshInterval = 60ms;

bool is_sound(const protocol::Sample& sample) {
  return sample.depth <= protocol::Sample::kMostFrames && sample.weight > 0ns && sample.weight < 1h &&
         sample.age >= 0ns && sample.wait <= protocol::WaitClass::kTimeout;
}

void withdraw_orders(protocol::Orders& orders) {
  for (protocol::ScopeMap& map : orders.scope_maps) map.length.store(0);
  for (; orders.scope_words_used > 0; --orders.scope_words_used) orders.scope_bits[orders.scope_words_used - 1].set(0);
  for (delay::Rate& rate : orders.rates.rates) rate.site.set({});
  orders.spin_loop_count.store(0);
  orders.wait_site_count.store(0);
  if (orders.breakpoint_count.get() == 0) return;
  orders.breakpoint_count.set(0);
  orders.breakpoint_generation.fetch_add(1, std::memory_order_release);
}

}  // namespace

Session::Session(protocol::Orders& orders, protocol::Ledger& ledger, Targets& targets, Instant time)
    : orders_(orders),
      ledger_(ledger),
      targets_(targets),
      rates_(orders.rates),
      terms_(orders.current_slice().terms),
      samples_read_(ledger.samples.written.get()) {
  if (orders.edition.load() != 0) withdraw_orders(orders);
  begin_slice({}, time);
  orders.is_sampling.set(true);
}

void Session::begin_slice(std::vector<Dose> doses, Instant time) {
  doses_ = std::move(doses);
  while (!doses_.empty() && doses_.back().speedup == 0) doses_.pop_back();
  terms_ = {delay::SliceId{static_cast<std::uint32_t>(terms_.slice) + 1}, largest_speedup(doses_), time,
            ledger_.clock.stopped()};
  target_time_before_ = ledger_.clock.target_time();
  publish(time);
}

Ending Session::end_slice(Instant time) {
  const Ending ending{growth(terms_.forgiven, ledger_.clock.stopped()),
                      growth(target_time_before_, ledger_.clock.target_time()),
                      is_slice_abandoned() ? profile::Mark::kOverrun : profile::Mark::kNone};
  begin_slice({}, time);
  return ending;
}

void Session::publish(Instant time) {
  if (!doses_.empty()) rates_.publish(terms_.slice, doses_);
  const std::uint32_t edition = orders_.edition.load() + 1;
  protocol::Slice& slice = orders_.slices[edition % protocol::Orders::kSlices];
  slice.terms = terms_;
  slice.target_count = 0;
  std::uint32_t used = 0;
  const auto add_ranges = [&](TargetId target) {
    const std::vector<protocol::CodeRange>& code = targets_.code(target);
    const auto count = static_cast<std::uint32_t>(std::min(code.size(), protocol::Slice::kMostRanges - used));
    std::copy_n(code.begin(), count, slice.ranges + used);
    used += count;
    return protocol::Ranges{used - count, used};
  };
  for (const auto& [target, speedup] : doses_) {
    const std::optional<Targets::Group>& group = targets_.group();
    const bool is_group = group && group->id == target;
    const protocol::Ranges caller = is_group ? add_ranges(target) : protocol::Ranges{};
    for (const TargetId part : is_group ? group->parts : std::set{target}) {
      if (slice.target_count == protocol::Slice::kMostTargets) break;
      slice.targets[slice.target_count++] = {speedup, match_of(targets_[part].kind), add_ranges(part),
                                             is_group && group->needs_caller, caller};
    }
  }
  published_ = time;
  orders_.valid_until.set(time + kAliveFor);
  orders_.edition.store(edition, std::memory_order_release);
}

void Session::keep_alive(Instant time) {
  if (!orders_.is_sampling.get()) return;
  orders_.valid_until.set(time + kAliveFor);
  if (!doses_.empty() && time >= published_ + kRefreshInterval) publish(time);
}

void Session::let_go() {
  orders_.is_sampling.set(false);
  orders_.valid_until.set({});
}

std::vector<protocol::Sample>& Session::take_samples() {
  using Queue = protocol::SampleQueue;
  Queue& queue = ledger_.samples;
  const std::uint64_t written = queue.written.get();
  if (written - samples_read_ > Queue::kSize) {
    if (written > samples_read_) lost_samples_ += written - samples_read_ - Queue::kSize;
    samples_read_ = written - std::min(written, Queue::kSize);
  }
  samples_.clear();
  while (samples_read_ != written) {
    const std::uint64_t number = samples_read_ + 1;
    const Queue::Slot& slot = queue.slots[number % Queue::kSize];
    if (slot.number.load(std::memory_order_acquire) == number) {
      samples_.push_back(slot.sample);
      std::atomic_thread_fence(std::memory_order_acquire);
      if (slot.number.load(std::memory_order_relaxed) != number || !is_sound(samples_.back())) samples_.pop_back();
    } else if (number > samples_written_before_) {
      break;  // Its writer gets until the next call; after that it is taken to be dead.
    }
    samples_read_ = number;
  }
  samples_written_before_ = written;
  return samples_;
}

}  // namespace causal::run
