#include "analysis/doubt_rules.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/tuning.h"

namespace causal::analysis {
namespace {

using enum DoubtRule::Effect;
using enum DoubtRule::Scope;

// The reach of a doubt that costs "a few points", where no workload has measured it.
constexpr Reach kFew{0.02, 0.1};

// Each reach covers the misses that docs/measurements.md shows under that warning.
constexpr auto kRules = std::to_array<DoubtRule>({
    {"busy", "the machine was too busy", kWithholds},
    {"stolen", "the virtual machine's host was busy", kWithholds},
    {"ranks", "the job's ranks did not pause with each other", kWithholds},
    {"unsampled", "some threads went unsampled", kWithholds},
    {"sandboxed", "sampling stopped at a seccomp filter", kWithholds},
    {"breakpoints", "some threads' visits were not counted", kWithholds},
    {"sanitizer", "the program is built with a sanitizer", kWithholds},
    {"marked", "most slices were throttled or overran", kWithholds},
    {"unmatched", "requests ended that never began", kWithholds, {}, {}, 0, kNamedLatencies},
    {"gpu", "a GPU works on during pauses", kWithholdsGains},
    {"paced", "progress follows a real-time schedule", kWithholdsGains, {}, {}, 0, kNamedThroughputs},
    {"fixed-rate", "the load comes at a fixed rate, which no speedup can raise", kWithholdsGains},
    {"unknown-rate", "it is not known yet whether the load would follow a faster program", kWithholdsGains},
    {"control", "slowing all the ranks did not cost what it should", kWithholds},
    {"too-long", "some calls outlast --max-pause, and could not be slowed in full", kWithholds},  // Of their targets.
    {"late", "a thread that is always at work may matter only seconds later", kWithholds},        // Of its own targets.
    {"overtaken",
     "the percentiles, since requests overtook each other",
     kWithholdsPercentiles,
     {},
     {},
     0,
     kNamedLatencies},

    {"restless", "threads wake each other every few microseconds", kWidens, {0.02}, {0.01, 0.6}, 0.25},
    {"lock-fight", "threads fight over a lock", kWidens, {0.05, 0.1}, {0.01}, 0.3, kAll, true},
    {"lock-waits", "threads often sleep at a lock", kWidens, {0.02}, {0.01, 0.2}, 0.1},
    {"spinning", "threads spin for less than a sample at a time", kWidens, {0.02}, {0.01, 0.1}},
    {"queued", "more threads were ready than there are processors", kWidens, {0.02}, {0.01, 0.05}},
    {"packed", "the kernel packed threads onto few processors", kWidens, {0.01, 0.3}, {0.01, 1.3}, 0.3},
    {"crowded", "ranks waited for a processor", kWidens, {0.01, 0.7}, {0.01, 0.7}, 0.7, kAll, true},
    {"unsettled", "queues did not settle", kWidens, {}, {0.01, 0.2}, 0.2},
    {"slow-samples", "interrupts were slow", kWidens, {}, {0.01, 0.1}, 0.1},
    {"paced-latency", "requests arrive on a real-time schedule", kWidens, {0.025}, {0.01, 0.5}, 0, kNamedLatencies},
    {"outside", "the load comes from outside, and does not pause", kWidens, {0.025}, {0.01, 0.5}},
    {"coarse", "latency was timed to the nearest sample", kWidens, kFew, kFew, 0, kNamedLatencies},
    {"asynchronous-io", "asynchronous I/O goes on during pauses", kWidens, {0.02, 0.5}, {}},
    {"timer-only", "only CPU timers sampled the program", kWidens, kFew, {0.01, 0.1}, kFew.share},
    {"timer-threads", "some threads fell back to timers", kWidens, kFew, {0.01, 0.1}, kFew.share},
    {"hot", "a progress point was too hot for a breakpoint", kWidens, kFew, kFew, kFew.share},
    {"lost", "samples were lost", kWidens, kFew, kFew, kFew.share},
    {"lost-switches", "records of context switches were lost", kWidens, kFew, kFew, kFew.share},
    {"drift", "speedups are compared with other runs", kWidens, {kDriftBetweenRuns}, {kDriftBetweenRuns}},
    {"stalls", "rare stalls were left out", kWidens},  // It reaches down by their share of the time.
});

double distance(const Reach& reach, double gain) { return reach.fixed + reach.share * std::abs(gain); }

}  // namespace

void widen(Bounded& gain, std::span<const DoubtRule> rules, double most) {
  if (!gain.interval) return;
  const Interval noise = *gain.interval;
  for (const DoubtRule& rule : rules) {
    gain.interval->low =
        std::min(gain.interval->low, std::max(tuning::kWorstLoss, noise.low - distance(rule.below, gain.value)));
    gain.interval->high = std::max(gain.interval->high, std::min(most, noise.high + distance(rule.above, gain.value)));
  }
}

bool leaves_time_unslowed(std::span<const DoubtRule> rules) {
  return std::ranges::find(rules, "outside", &DoubtRule::id) != rules.end();
}

const DoubtRule* doubt_rule(std::string_view id) {
  const auto* rule = std::ranges::find(kRules, id, &DoubtRule::id);
  return rule != kRules.end() ? rule : nullptr;
}

}  // namespace causal::analysis
