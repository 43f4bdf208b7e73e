// Trees of calls and of callers, as text. Each prints nothing where the report has no such tree.
#pragma once

#include "report/figures.h"
#include "report/short_names.h"

namespace causal::report {

void print_calls(Layout& layout, const analysis::Report& report, const ShortNames& names);

// Of the first few among the targets with these ranks.
void print_callers(Layout& layout, const analysis::PointReport& point, const std::vector<std::size_t>& ranks,
                   const ShortNames& names);

}  // namespace causal::report
