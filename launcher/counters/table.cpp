#include "counters/table.h"

#include <fmt/core.h>

#include <span>

#include "cli/terminal.h"
#include "report/layout.h"

namespace causal::counters {
namespace {

constexpr std::size_t kUnlimitedWidth = 1 << 20;

}  // namespace

std::string table(std::string_view alignment, const std::vector<Row>& rows, std::size_t least_width) {
  using Fit = report::Column::Fit;
  std::vector<report::Column> columns;
  for (const std::string& heading : rows.front()) {
    const bool right = alignment[columns.size()] == 'r';
    columns.push_back(
        {right ? fmt::format("{:>{}}", heading, least_width) : fmt::format("{:<{}}", heading, least_width),
         right ? Fit::kRight : Fit::kLeft});
  }
  std::vector<std::vector<report::Cell>> cells;
  for (const Row& row : std::span(rows).subspan(1)) {
    cells.emplace_back(columns.size());
    for (std::size_t i = 0; i < row.size(); ++i) cells.back().at(i).text = row[i];
  }
  report::Layout layout(kUnlimitedWidth, false);
  layout.table(columns, cells);
  return layout.text();
}

std::string streamed_table(std::string_view alignment, const std::vector<Row>& rows, bool is_first) {
  const std::string text = table(alignment, rows, 11);
  return is_first ? text : text.substr(text.find('\n') + 1);
}

std::string percent_text(std::optional<double> share, int decimals) {
  return share ? fmt::format("{:.{}f}%", *share * 100, decimals) : "n/a";
}

std::string count_text(const Count& count) {
  return count.value ? fmt::format("{}{:.0f}", count.scaled ? "~" : "", *count.value) : "n/a";
}

std::string notes_text(const std::vector<std::string>& notes) {
  std::string text = notes.empty() ? "" : "\n";
  for (const std::string& note : notes) text += "note: " + cli::printable(note) + '\n';
  return text;
}

}  // namespace causal::counters
