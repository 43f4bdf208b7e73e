// The parts of the text report for a program that was profiled within a budget, or under load from outside.
#pragma once

#include "report/figures.h"
#include "report/short_names.h"

namespace causal::report {

// It stands in place of the ranking. Zero rows are all.
void print_processor_time(Layout& layout, const analysis::PointReport& point, const ShortNames& names,
                          std::size_t most_rows);
void print_budget(Layout& layout, const analysis::PointReport& point);

}  // namespace causal::report
