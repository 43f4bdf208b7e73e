#include "base/terminal/table.h"

#include <fmt/format.h>

#include <span>

#include "base/terminal/layout.h"

namespace causal::terminal {

namespace {

constexpr std::size_t kUnlimitedWidth = 1 << 20;

}  // namespace

std::string table(std::string_view alignment, const std::vector<Row>& rows, std::size_t least_width) {
  using Fit = Column::Fit;
  std::vector<Column> columns;
  for (const std::string& heading : rows.front()) {
    const bool right = alignment[columns.size()] == 'r';
    columns.push_back(
        {right ? fmt::format("{:>{}}", heading, least_width) : fmt::format("{:<{}}", heading, least_width),
         right ? Fit::kRight : Fit::kLeft});
  }
  std::vector<std::vector<Cell>> cells;
  for (const Row& row : std::span(rows).subspan(1)) {
    cells.emplace_back(columns.size());
    for (std::size_t i = 0; i < row.size(); ++i) cells.back().at(i).text = row[i];
  }
  Layout layout(kUnlimitedWidth, false);
  layout.table(columns, cells);
  return layout.text();
}

std::string streamed_table(std::string_view alignment, const std::vector<Row>& rows, bool is_first) {
  const std::string text = table(alignment, rows, 11);
  return is_first ? text : text.substr(text.find('\n') + 1);
}

}  // namespace causal::terminal
