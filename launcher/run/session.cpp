#include "run/session.h"

#include <algorithm>
#include <new>
#include <utility>

namespace causal::run {
namespace {

// Long enough for the launcher to read a large unit of debug information between two calls.
constexpr Duration kAliveFor = 1s;
// Where the program outlives its launcher, it must be back at full speed within a second.
constexpr Duration kAliveForService = 600ms;
constexpr Duration kRefreshInterval = 60ms;

bool is_sound(const protocol::Sample& sample) {
  return sample.depth <= protocol::Sample::kMostFrames && sample.weight > 0ns && sample.weight < 1h &&
         sample.age >= 0ns && sample.wait <= protocol::WaitClass::kTimeout;
}

void withdraw_orders(protocol::Orders& orders) {
  for (protocol::ScopeMap& map : orders.scope_maps) map.length.store(0);
  const std::size_t words =
      std::min<std::size_t>(std::exchange(orders.scope_words_used, 0), std::size(orders.scope_bits));
  for (std::size_t word = 0; word < words; ++word) orders.scope_bits[word].set(0);
  for (delay::Rate& rate : orders.rates.rates) rate.site.set({});
  orders.spin_loop_count.store(0);
  orders.wait_site_count.store(0);
  if (orders.breakpoint_count.get() == 0) return;
  orders.breakpoint_count.set(0);
  orders.breakpoint_generation.fetch_add(1, std::memory_order_release);
}

// A breakpoint, or a look at the counters of Coz's header, sees nothing while threads rest.
void forget_unseen_requests(protocol::Points& points) {
  for (std::size_t i = 0; i < protocol::Points::kCapacity && points.identities[i].get() != 0; ++i) {
    protocol::Point& point = points.all[i];
    if (point.is_launchers.get() == 0 && point.silent.get() == 0) continue;
    point.requests.forget_open();
    point.noticed_ends.set(point.visits.count.get());
    point.noticed_begins.set(point.noticed_ends.get());
  }
}

void clear_ledger(protocol::Ledger& ledger) {
  new (&ledger.health) protocol::Health{};
  ledger.modules.keeper.store(0);
  for (std::size_t i = 0; i < protocol::Points::kCapacity && ledger.points.identities[i].get() != 0; ++i) {
    protocol::Point& point = ledger.points.all[i];
    point.requests.unmatched.set(0);
    point.requests.guessed.set(0);
    if (point.is_launchers.get() == 0) continue;
    new (&point) protocol::Point{.named = 1, .name = {Meter::kTrialMark}};
    ledger.points.identities[i].set(protocol::Points::kVacant);
  }
}

}  // namespace

Session::Session(protocol::Orders& orders, protocol::Ledger& ledger, Targets& targets, Instant time)
    : orders_(orders),
      ledger_(ledger),
      targets_(targets),
      rates_(orders.rates),
      terms_(orders.current_slice().terms),
      samples_read_(ledger.samples.written.get()) {
  if (ledger.processes.get() != 0) {
    ledger.attention.set(protocol::Attention::kDormant);
    withdraw_orders(orders);
    clear_ledger(ledger);
  }
  terms_ = {.slice = terms_.slice, .start = time};
  paused_before_ = ledger.paused.get();
  begin_slice({}, time);
}

void Session::begin_slice(std::vector<Dose> doses, Instant time, Duration wire) {
  lost_before_ = lost_to_pauses(time);
  paused_before_ = ledger_.paused.get();
  doses_ = std::move(doses);
  while (!doses_.empty() && doses_.back().speedup == 0) doses_.pop_back();
  terms_ = {delay::SliceId{static_cast<std::uint32_t>(terms_.slice) + 1}, largest_speedup(doses_), time,
            ledger_.clock.stopped(), wire};
  target_time_before_ = ledger_.clock.target_time();
  publish(time);
}

// Threads pause side by side, so their pauses add up to far more than that where they are many.
Duration Session::lost_to_pauses(Instant time) const {
  const Duration real = time - terms_.start;
  const Duration most = terms_.slows() ? scaled(real, terms_.speedup / (terms_.speedup - 1))
                                       : std::min(real, growth(terms_.forgiven, ledger_.clock.stopped()));
  return lost_before_ + std::min(most, growth(paused_before_, ledger_.paused.get()));
}

Ending Session::end_slice(Instant time) {
  const profile::Mark cause = orders_.longest_pause > 0ns ? profile::Mark::kBudget : profile::Mark::kOverrun;
  const Ending ending{growth(terms_.forgiven, ledger_.clock.stopped()),
                      growth(target_time_before_, ledger_.clock.target_time()),
                      is_slice_abandoned() ? cause : profile::Mark::kNone};
  begin_slice({}, time);
  return ending;
}

void Session::publish(Instant time) {
  if (!doses_.empty()) rates_.publish(terms_.slice, doses_);
  const std::uint32_t edition = orders_.edition.load() + 1;
  protocol::Slice& slice = orders_.slices[edition % protocol::Orders::kSlices];
  slice.terms = terms_;
  std::uint32_t count_of_targets = 0;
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
      if (count_of_targets == protocol::Slice::kMostTargets) break;
      slice.targets[count_of_targets++] = {speedup, match_of(targets_[part].kind), add_ranges(part),
                                           is_group && group->needs_caller, caller};
    }
  }
  slice.target_count = count_of_targets;
  published_ = time;
  orders_.edition.store(edition, std::memory_order_release);
  renew(time);
}

void Session::renew(Instant time) {
  using protocol::Attention;
  if (wanted_ == Attention::kDormant) return;
  orders_.valid_until.set(valid_until_ = time + (orders_.holder != 0 ? kAliveFor : kAliveForService));
  const Attention present = ledger_.attention.get();
  if (present == wanted_) return;
  if (present == Attention::kDormant && ledger_.processes.get() != 0) {
    ledger_.known_threads.clear();
    ledger_.invited_threads.clear();
    ledger_.arrivals.add(1);
  }
  forget_unseen_requests(ledger_.points);
  ledger_.wakings.add(1);
  ledger_.attention.set(wanted_);
}

void Session::keep_alive(Instant time) {
  renew(time);
  if (wanted_ == protocol::Attention::kSampling && !doses_.empty() && time >= published_ + kRefreshInterval)
    publish(time);
}

void Session::set_resting(bool is_resting, Instant time) {
  if (wanted_ == protocol::Attention::kDormant) return;
  wanted_ = is_resting ? protocol::Attention::kResting : protocol::Attention::kSampling;
  begin_slice({}, time);
}

void Session::let_go() {
  ledger_.attention.set(wanted_ = protocol::Attention::kDormant);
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
