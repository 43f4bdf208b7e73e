#include "analysis/phase.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/pairs.h"

namespace causal::analysis {
namespace {

using profile::Nanoseconds;

constexpr std::size_t kFewestSlices = 6;
constexpr double kNearlyWhole = 0.85;
// Between two slices lie a lead-in, pauses and at times a slice that was given up. More than this many slices is a gap.
constexpr int kLongestStep = 6;
constexpr Nanoseconds kShortestGap = std::chrono::milliseconds(200);

struct Span {
  Nanoseconds start{};
  Nanoseconds length{};
  Nanoseconds held{};      // What slowdowns added to it. No other phase has that.
  bool is_choice = false;  // No slice, but the time in which the point was chosen.
};

// The real time from each slice to the next is the point's, unless it is a gap. So is that before the first.
Nanoseconds time_within(const std::vector<Span>& slices, Nanoseconds run_end) {
  Nanoseconds within{};
  Nanoseconds since{};
  Nanoseconds last_length{};
  const auto step_to = [&](Nanoseconds time, Nanoseconds length) {
    const Nanoseconds step = std::max(time - since, Nanoseconds{});
    within += step <= std::max(kShortestGap, kLongestStep * std::max(length, last_length)) ? step : last_length;
    since = std::max(since, time);
    last_length = length;
  };
  for (const Span& slice : slices) {
    step_to(slice.start, slice.is_choice ? Nanoseconds{} : slice.length);
    if (slice.is_choice) within += slice.length, since += slice.length;
  }
  step_to(run_end, {});
  return within;
}

}  // namespace

std::optional<Phase> find_phase(const Series& series, const std::string& point) {
  std::map<const profile::Run*, std::vector<Span>> reached;
  for (const Observation& one : series) {
    // Coz records no times at which slices began, and marked slices and rests leave gaps that are no phases.
    const bool is_timed = !one.run->from_coz && one.run->marked.empty() && !one.run->spending;
    if (is_timed && one.seen->work > 0) reached[one.run].push_back({one.slice->start, one.slice->duration});
  }
  for (const Pair& pair : gather_pairs(series, false)) {
    if (!reached.contains(pair.run)) continue;
    for (const profile::Slowdown* slice : pair.slices) {
      const Nanoseconds held(std::llround(as_double(slice->duration) * pair.lever() / 2));
      reached[pair.run].push_back({slice->start, slice->duration, held});
    }
  }
  for (auto& [run, slices] : reached) {
    for (const profile::Slowdown& slice : run->slowdowns) {
      const auto seen = std::ranges::find(slice.measurements, series.front().seen->point, &profile::Measurement::point);
      if (slice.role == profile::Slowdown::Role::kOfPair || seen == slice.measurements.end()) continue;
      const Nanoseconds held(std::llround(as_double(slice.duration) * slice.dose / (1 + slice.dose)));
      slices.push_back({slice.start, slice.duration, held});
    }
  }
  Phase phase{.start = Nanoseconds::max()};
  double within = 0;
  double all = 0;
  for (auto& [run, slices] : reached) {
    if (slices.size() < kFewestSlices) continue;
    for (const profile::PointChoice& choice : run->choices) {
      const bool fits = choice.start <= run->duration() && choice.duration <= run->duration() - choice.start;
      if (choice.point == point && fits) slices.push_back({choice.start, choice.duration, {}, true});
    }
    std::ranges::sort(slices, {}, &Span::start);
    double held = 0;
    for (const Span& slice : slices) held += as_double(slice.held);
    within += as_double(time_within(slices, run->duration())) - held;
    all += as_double(run->duration()) - held;
    phase.start = std::min(phase.start, slices.front().start);
    phase.end = std::max(phase.end, slices.back().start + slices.back().length);
  }
  if (within >= kNearlyWhole * all) return std::nullopt;
  phase.share = within / all;
  return phase;
}

}  // namespace causal::analysis
