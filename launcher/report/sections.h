// The parts of the text that stand beside a point's ranking.
#pragma once

#include <cstddef>
#include <string_view>

#include "analysis/report.h"
#include "base/terminal/layout.h"
#include "report/figures.h"
#include "report/short_names.h"

namespace causal::report {

// Each prints nothing where there is nothing to say. With `all`, lists are not cut short.

// What a change delivered, and what was predicted for it. `cost` names what the point measures.
void print_delivery(Layout& layout, const analysis::PointReport& point, const ShortNames& names, std::string_view cost);

void print_doubts(Layout& layout, const analysis::PointReport& point);
void print_unattributed(Layout& layout, const analysis::Report& report, bool all);
void print_builds(Layout& layout, const analysis::Report& report, bool all);

}  // namespace causal::report
