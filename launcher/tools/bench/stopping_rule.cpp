#include "tools/bench/stopping_rule.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace causal::bench {

bool StoppingRule::is_enough(std::size_t runs, double seconds, const std::function<double()>& margin,
                             const std::function<bool()>& is_decided) {
  if (runs >= effort_.most_runs) return true;
  if (runs < effort_.least_runs || seconds < effort_.least_seconds) return false;
  if (seconds >= effort_.most_seconds && runs >= effort_.runs_before_giving_up) return true;
  if (runs < next_check_) return false;
  if (effort_.precision && !is_precise(runs, margin())) return false;
  // Each look is another chance of a wrong answer, so they are few.
  next_check_ = runs + std::max<std::size_t>(runs / 2, 1);
  return is_decided();
}

// An interval that is narrow by luck is too often wrong, so it must still be narrow after half as many runs again.
bool StoppingRule::is_precise(std::size_t runs, double margin) {
  margin_ = margin;
  const bool met = margin_ <= *effort_.precision;
  next_check_ = runs + std::max<std::size_t>(runs / (met ? 2 : 8), 1);
  return std::exchange(met_before_, met) && met;
}

double StoppingRule::progress(std::size_t runs, double seconds) const {
  const auto done = static_cast<double>(runs);
  double share = done / static_cast<double>(effort_.least_runs);
  if (effort_.least_seconds > 0) share = std::min(share, seconds / effort_.least_seconds);
  if (effort_.precision) {
    const double nearness = margin_ > 0 ? std::pow(*effort_.precision / margin_, 2) : 0;
    share = std::min(share, std::max(nearness, seconds / effort_.most_seconds));
  }
  return std::min(std::max(share, done / static_cast<double>(effort_.most_runs)), 1.0);
}

}  // namespace causal::bench
