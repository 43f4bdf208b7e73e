#include "base/terminal/markdown.h"

#include <algorithm>

#include "base/terminal/terminal.h"

namespace causal::terminal {
namespace {

std::string spelled(std::string_view text, Tone tone) {
  constexpr std::string_view kMarkup = "\\`*_[]<>|&~#$@";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  std::string escaped;
  for (const char c : printable(text)) {
    if (kMarkup.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return tone == Tone::kBold && !escaped.empty() ? "**" + escaped + "**" : escaped;
}

}  // namespace

std::string markdown_paragraph(std::string_view text, Tone tone) { return spelled(text, tone) + "\n\n"; }

std::string markdown_table(const std::vector<Column>& columns, const std::vector<std::vector<Cell>>& rows) {
  std::vector<std::string> lines(rows.size() + 2, "|");
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (std::ranges::all_of(rows, [&](const std::vector<Cell>& row) { return row[i].text.empty(); })) continue;
    lines[0] += ' ' + spelled(columns[i].heading, Tone::kPlain) + " |";
    lines[1] += columns[i].fit == Column::Fit::kRight ? " ---: |" : " --- |";
    for (std::size_t row = 0; row < rows.size(); ++row)
      lines[row + 2] += ' ' + spelled(rows[row][i].text, rows[row][i].tone) + " |";
  }
  std::string text;
  for (const std::string& line : lines) text += line + '\n';
  return text + '\n';
}

}  // namespace causal::terminal
