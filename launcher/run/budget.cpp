#include "run/budget.h"

#include <utility>

#include "run/tuning.h"

namespace causal::run {
namespace {

// Parts of what one window allows. The first two leave a margin for a slice that ends late, and the last for one poll.
constexpr double kIncome = 0.8;
constexpr double kBurst = 0.1;
constexpr double kLimit = 0.95;
// What a burst of slow slices may be planned to cost.
constexpr double kLargestBurst = 0.6;
// A load that changes by itself can make the measured loss any size.
constexpr double kMostCorrection = 3;
constexpr double kFewestVisits = 100;

}  // namespace

Budget::Budget(double share, Instant start) : share_(share), now_(start), balance_(of_window(kBurst)) {}

std::optional<Duration> Budget::measured_loss() const {
  if (rests_.visits < kFewestVisits || bursts_.visits < kFewestVisits || rests_.time < bursts_.time / 8)
    return std::nullopt;
  return std::max(bursts_.time - scaled(rests_.time, bursts_.visits / rests_.visits), 0ns);
}

void Budget::add(const Interval& interval) {
  const Duration elapsed = interval.end - std::exchange(now_, interval.end);
  Totals& totals = interval.is_rest ? rests_ : bursts_;
  totals.time += elapsed;
  totals.visits += static_cast<double>(interval.visits);
  reckoned_ += interval.lost;
  if (std::exchange(is_resting_, interval.is_rest) && !interval.is_rest) in_burst_ = 0ns;

  const double correction = std::clamp(ratio(measured_loss().value_or(0ns), reckoned_ + 1ns), 1.0, kMostCorrection);
  const Duration lost = std::min(scaled(interval.lost, correction), std::max(elapsed, interval.lost));
  balance_ = std::min(balance_ + scaled(elapsed, share_ * kIncome) - lost, of_window(kBurst));
  if (!interval.is_rest) in_burst_ += lost;
  in_window_ += losses_.emplace_back(now_, lost).second;
  for (; losses_.front().first < now_ - kWindow; losses_.pop_front()) in_window_ -= losses_.front().second;
}

bool Budget::is_at_limit() const { return in_window_ >= of_window(kLimit); }

// The next burst is taken to cost what the last one did.
bool Budget::has_room_for_burst() const {
  return balance_ >= of_window(kBurst) &&
         in_window_ + std::min(in_burst_, of_window(kLargestBurst)) < of_window(kLimit);
}

double Budget::most_lost_in(Duration length) const {
  return std::clamp(ratio(of_window(kLargestBurst), length) - tuning::kCostOfSampling, share_ / 2, 1.0);
}

profile::Spending Budget::spending() const {
  const std::optional<Duration> measured = measured_loss();
  return {share_, ratio(measured.value_or(reckoned_), bursts_.time + rests_.time + 1ns), measured.has_value()};
}

}  // namespace causal::run
