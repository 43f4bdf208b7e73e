#include "report/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace causal::report {
namespace {

using analysis::Verdict;

constexpr double kLeastUnevenness = 0.005;

std::string points(double share) {
  const double rounded = std::round(share * 1000) / 10 + 0.0;
  return fmt::format("{:.{}f}", rounded, std::abs(rounded) < 10 ? 1 : 0);
}

}  // namespace

std::string percent(double share, int decimals) {
  const double scale = std::pow(10, decimals);
  return fmt::format("{:.{}f}%", std::round(share * 100 * scale) / scale + 0.0, decimals);
}

std::string duration(double nanoseconds) {
  constexpr std::array kUnits = {"ns", "µs", "ms", "s"};
  std::size_t unit = 0;
  for (; nanoseconds >= 999.5 && unit + 1 < kUnits.size(); ++unit) nanoseconds /= 1000;
  return fmt::format(fmt::runtime(nanoseconds >= 999.5 ? "{:.0f} {}" : "{:.3g} {}"), nanoseconds, kUnits.at(unit));
}

std::string counted(double count, std::string_view noun) {
  return fmt::format("{:.0f} {}{}", count, noun, std::round(count) == 1 ? "" : "s");
}

std::string share_of_samples(double share) { return share <= 0 ? "" : share < 0.005 ? "<1%" : percent(share); }

std::string interval_text(const analysis::Bounded& gain) {
  if (!gain.interval) return "";
  const double below = gain.value - gain.interval->low;
  const double above = gain.interval->high - gain.value;
  const double reach = std::max(below, above);
  if (std::abs(above - below) <= std::max(kLeastUnevenness, reach / 10)) return "±" + points(reach);
  return fmt::format("({} to {})", points(gain.interval->low), points(gain.interval->high));
}

std::string gain_text(const analysis::Bounded& gain, std::size_t interval_width) {
  const std::string value = gain.interval ? percent(gain.value, 1) : "?";
  return gain.interval || interval_width > 0 ? fmt::format("{} {:<{}}", value, interval_text(gain), interval_width)
                                             : value;
}

std::string time_taken(double speedup) { return speedup >= 0.995 ? "no time" : percent(speedup) + " less time"; }

Cell verdict_cell(const analysis::Finding& finding) {
  if (!finding.doubt.empty()) return {"withheld", Tone::kFaint};
  switch (finding.verdict) {
    case Verdict::kGain: return {finding.levels_off_at ? "gain, levels off" : "gain", Tone::kGood};
    case Verdict::kContention: return {"contention", Tone::kBad};
    case Verdict::kNoGain: return {"no gain"};
    default: return {"not enough data", Tone::kFaint};
  }
}

}  // namespace causal::report
