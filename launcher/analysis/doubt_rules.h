// What each doubt does to a result. docs/predictions.md has the same table in words.
#pragma once

#include <span>
#include <string_view>

#include "analysis/report.h"

namespace causal::analysis {

// How far the truth may lie to one side of a measured gain: a fixed amount, and a share of that gain.
struct Reach {
  double fixed = 0;
  double share = 0;
};

struct DoubtRule {
  enum class Effect { kWidens, kWithholdsPercentiles, kWithholdsGains, kWithholds };
  // A note on some points lists their names after its first colon.
  enum class Scope { kAll, kNamedThroughputs, kNamedLatencies };

  std::string_view id;  // That of the note that raises it, if one does.
  std::string_view reason;
  Effect effect = Effect::kWidens;
  Reach below = {};
  Reach above = {};
  double of_slopes = 0;  // The share by which it reaches to each side of a gain from slowdowns, in place of those two.
  Scope scope = Scope::kAll;
  // Holds relieve its cause just as pauses do, so the two methods agree on the same error. That error is large if the
  // slopes add up to less than the whole.
  bool misleads_both_methods = false;
};

// How much a machine's speed may differ between runs that are not interleaved.
inline constexpr double kDriftBetweenRuns = 0.05;

// Doubts that come together mostly have one cause, so the furthest reach on each side stands for all.
void widen(Bounded& gain, std::span<const DoubtRule> rules, double most);

// Clients and the wire take time that nothing slows, so the slopes may then add up to less than the whole.
bool leaves_time_unslowed(std::span<const DoubtRule> rules);

// Null for a note that casts no doubt on what was measured.
const DoubtRule* doubt_rule(std::string_view id);

}  // namespace causal::analysis
