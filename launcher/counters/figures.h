// Counts, shares and notes, as bench, tlb and split-lock print them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "counters/count.h"

namespace causal::counters {

// "n/a" where there is none.
std::string percent_text(std::optional<double> share, int decimals = 1);

// Every digit; a leading ~ marks an estimate.
std::string count_text(const Count& count);

// "note: " and each of `notes`, a line each.
std::string notes_text(const std::vector<std::string>& notes);

}  // namespace causal::counters
