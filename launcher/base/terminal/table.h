// A table of plain cells, as wide as it needs to be.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace causal::terminal {

using Row = std::vector<std::string>;

// `alignment` has an l or an r for each column. The first row is the heading. Cells are made printable.
std::string table(std::string_view alignment, const std::vector<Row>& rows, std::size_t least_width = 0);

// One of a series of tables that line up. The heading, `rows[0]`, is shown only in the first.
std::string streamed_table(std::string_view alignment, const std::vector<Row>& rows, bool is_first);

}  // namespace causal::terminal
