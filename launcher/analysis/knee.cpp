#include "analysis/knee.h"

#include <algorithm>
#include <cmath>

#include "analysis/tuning.h"

namespace causal::analysis {
namespace {

constexpr int kKneesPerUnit = 20;
constexpr double kLeastError = 0.002;     // No curve is truly two straight pieces.
constexpr double kErrorsPerInterval = 4;  // A 95% interval is about this many standard errors wide.

// How much of the curve's chi-squared a line that turns flat at `knee` explains. Negative if the line falls.
double explained(const Curve& curve, double knee) {
  double moment = 0;
  double information = 0;
  for (const Step& step : curve) {
    if (!step.gain.interval) continue;
    const double error = (step.gain.interval->high - step.gain.interval->low) / kErrorsPerInterval;
    const double weight = 1 / (error * error + kLeastError * kLeastError);
    const double lever = std::min(step.speedup, knee);
    moment += weight * lever * step.gain.value;
    information += weight * lever * lever;
  }
  return information > 0 ? moment * std::abs(moment) / information : 0;
}

}  // namespace

std::optional<double> find_knee(const Curve& curve) {
  if (curve.size() < 3) return std::nullopt;
  std::optional<double> best;
  double to_beat = std::abs(explained(curve, 1)) + tuning::kClearKnee;
  for (int step = 1; step < kKneesPerUnit; ++step) {
    // A knee below the smallest speedup cannot be told from one at it.
    const double knee = std::max(curve[1].speedup, static_cast<double>(step) / kKneesPerUnit);
    if (knee > tuning::kLatestKnee * curve.back().speedup) break;
    if (const double fit = explained(curve, knee); fit > to_beat) {
      to_beat = fit;
      best = knee;
    }
  }
  return best;
}

}  // namespace causal::analysis
