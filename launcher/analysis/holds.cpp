#include "analysis/holds.h"

#include <algorithm>

namespace causal::analysis {

Holds::Holds(const Parts& parts, const std::vector<Pair>& pairs) : parts_(parts) {
  for (const Part& part : parts.all()) activities_[part.thread] += part.activity;
  find_phase_factors(pairs);
  find_scales(pairs);
}

// A target is in patterns only while it runs. If that is for part of the run, it is then more active than on average.
void Holds::find_phase_factors(const std::vector<Pair>& pairs) {
  const std::size_t count = parts_.factors().size();
  std::vector<std::map<profile::TargetId, double>> shares_of_threads(count);
  for (const Part& part : parts_.all()) {
    if (!part.thread || !(part.activity > 0)) continue;
    for (const std::size_t factor : part.factors)
      shares_of_threads[factor][*part.thread] += part.activity / activities_.at(part.thread);
  }
  std::vector<double> expected(count), seen(count);
  for (const Pair& pair : pairs) {
    for (const profile::Slowdown* slice : pair.slices) {
      for (const profile::Choice& choice : slice->pattern) {
        const std::optional<std::size_t> factor = parts_.index_of(choice.target);
        if (!factor) continue;
        seen[*factor] += as_double(slice->duration) * slice->working_share(choice.target);
        for (const auto& [thread, share] : shares_of_threads[*factor])
          expected[*factor] += as_double(slice->duration) * slice->working_share(thread) * share;
      }
    }
  }
  phase_factors_.assign(count, 1);
  for (std::size_t factor = 0; factor < count; ++factor) {
    if (!(expected[factor] > 0)) continue;
    const profile::SampleTotals totals = parts_.samples_of(parts_.factors()[factor]);
    const double samples = expected[factor] * totals.count / std::max(as_double(totals.time), 1.0);
    phase_factors_[factor] = beyond_chance(seen[factor] / expected[factor], samples);
  }
}

std::vector<double> Holds::held_in(const profile::Slowdown& slice) const {
  const std::size_t unnamed = slice.pattern.size();
  std::vector<std::size_t> ranks(parts_.factors().size(), unnamed);
  for (std::size_t rank = unnamed; rank-- > 0;) {
    if (const std::optional<std::size_t> factor = parts_.index_of(slice.pattern[rank].target)) ranks[*factor] = rank;
  }
  // What a thread's named lines and calls take beyond their usual activity, the rest of the thread goes without.
  struct Rest {
    double usual = 0;
    double taken = 0;
  };
  std::map<Thread, Rest> rests;
  std::vector<double> held(parts_.all().size());
  std::vector<std::size_t> of_rests;
  for (std::size_t index = 0; index < held.size(); ++index) {
    const Part& part = parts_.all()[index];
    const auto first = std::ranges::min_element(part.factors, {}, [&](std::size_t factor) { return ranks[factor]; });
    const bool is_named = first != part.factors.end() && ranks[*first] != unnamed;
    const bool is_rest = !is_named || parts_.factors()[*first] == part.thread;
    const double activity = is_rest ? part.activity : part.activity * phase_factors_[*first];
    Rest& rest = rests[part.thread];
    rest.usual += is_rest ? activity : 0;
    rest.taken += activity - part.activity;
    if (is_named && part.can_be_held && slice.pattern[ranks[*first]].is_slowed) held[index] = activity;
    if (is_rest && held[index] > 0) of_rests.push_back(index);
  }
  for (const std::size_t index : of_rests) {
    const Rest& rest = rests[parts_.all()[index].thread];
    held[index] *= std::max(1 - rest.taken / rest.usual, 0.0);
  }
  return held;
}

// A thread that runs freely is held for less of the time than one that slows down with the point, and some holds fail.
void Holds::find_scales(const std::vector<Pair>& pairs) {
  std::map<Thread, double> asked, due;
  double held = 0;
  double all_due = 0;
  for (const Pair& pair : pairs) {
    for (std::size_t side = 0; side < 2; ++side) {
      const profile::Slowdown& slice = *pair.slices.at(side);
      const std::vector<double> activities = held_in(slice);
      std::map<Thread, double> of_threads;
      for (std::size_t index = 0; index < activities.size(); ++index) {
        if (activities[index] > 0) of_threads[parts_.all()[index].thread] += activities[index];
      }
      held += slice.held;
      for (const auto& [thread, activity] : of_threads) {
        const double by_lever = pair.lever() * activity * 2 * pair.rates.at(side) / (pair.rates[0] + pair.rates[1]);
        const double by_samples =
            thread ? slice.dose * slice.working_share(*thread) * activity / activities_.at(thread) : by_lever;
        asked[thread] += by_lever;
        due[thread] += by_samples;
        all_due += by_samples;
      }
    }
  }
  if (!(held > 0 && all_due > 0)) return;
  for (const auto& [thread, time] : due) scales_[thread] = time * held / all_due / asked[thread];
}

std::vector<double> Holds::contrasts(const Pair& pair) const {
  std::vector<double> more = held_in(*pair.slices[0]);
  const std::vector<double> in_second = held_in(*pair.slices[1]);
  for (std::size_t index = 0; index < more.size(); ++index) {
    more[index] -= in_second[index];
    if (more[index] != 0) more[index] *= pair.lever() * scales_.at(parts_.all()[index].thread);
  }
  return more;
}

}  // namespace causal::analysis
