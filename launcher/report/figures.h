// How a report's numbers and verdicts are put into words.
#pragma once

#include <string>
#include <string_view>

#include "analysis/report.h"
#include "base/terminal/layout.h"

namespace causal::report {

using terminal::Cell;
using terminal::Column;
using terminal::Layout;
using terminal::Tone;

std::string percent(double share, int decimals = 0);
std::string duration(double nanoseconds);
std::string counted(double count, std::string_view noun);

// Empty for none.
std::string share_of_samples(double share);

// "±1.1", or "(1.9 to 43)" where one side is clearly longer. Empty if there is no interval.
std::string interval_text(const analysis::Bounded& gain);

// "31.9% ±1.1", with the interval padded to `interval_width` characters. A gain with no interval is "?".
std::string gain_text(const analysis::Bounded& gain, std::size_t interval_width = 0);

// "no time", or "80% less time".
std::string time_taken(double speedup);

Cell verdict_cell(const analysis::Finding& finding);

}  // namespace causal::report
