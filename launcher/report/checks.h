// The sentences that say how a point's gains were checked, and why its leaders matter.
#pragma once

#include "report/figures.h"
#include "report/short_names.h"

namespace causal::report {

// For a table: "confirmed", "at most 29%", "tied", "disputed", or nothing.
Cell check_cell(const analysis::Finding& finding);

// What each method said of it. Nothing if slowdowns said nothing.
void print_check(Layout& layout, const analysis::Finding& finding);

// Who waits for the first few of these targets, and which targets tie.
void print_reasons(Layout& layout, const analysis::PointReport& point, const std::vector<std::size_t>& rows,
                   const ShortNames& names);

// The sum of the slopes, late effects, and what the experiments cost.
// Which ranks of a job the leaders' gains come from.
void print_ranks(Layout& layout, const analysis::PointReport& point, const std::vector<std::size_t>& rows,
                 const ShortNames& names);
void print_whole(Layout& layout, const analysis::PointReport& point);

}  // namespace causal::report
