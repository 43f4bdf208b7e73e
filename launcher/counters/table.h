// Aligned columns and the numbers in them, for a terminal.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "counters/count.h"

namespace causal::counters {

using Row = std::vector<std::string>;

// `alignment` has an l or an r for each column. The first row is the heading. Cells are made printable.
std::string table(std::string_view alignment, const std::vector<Row>& rows, std::size_t least_width = 0);

// "n/a" where there is none.
std::string percent_text(std::optional<double> share, int decimals = 1);

// Every digit; a leading ~ marks an estimate.
std::string count_text(const Count& count);

// One of a series of tables that line up. The heading, `rows[0]`, is shown only in the first.
std::string streamed_table(std::string_view alignment, const std::vector<Row>& rows, bool is_first);

// "note: " and each of `notes`, a line each.
std::string notes_text(const std::vector<std::string>& notes);

}  // namespace causal::counters
