#include "base/terminal/layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/terminal/markdown.h"
#include "base/terminal/terminal.h"

namespace causal::terminal {
namespace {

constexpr std::string_view kGap = "  ";
constexpr std::size_t kNarrowestName = 10;
constexpr std::size_t kNarrowestPlace = 16;

// In a terminal's cells, as fmt reckons them when it pads: East Asian characters and emoji take two.
std::size_t width_of(std::string_view text) {
  const std::size_t room = text.size() + 1;
  return room - (fmt::formatted_size("{:<{}}", text, room) - text.size());
}

bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

// Keeps the end, which has the line's number or the function's own name.
std::string cut(std::string_view text, std::size_t width) {
  if (width_of(text) <= width) return std::string(text);
  text.remove_prefix(text.size() - std::min(text.size() - 1, 4 * width));
  while (!text.empty() && (continues_character(text.front()) || width_of(text) >= width)) text.remove_prefix(1);
  return "…" + std::string(text);
}

// Takes from the widest column that may be cut.
void shrink(const std::vector<Column>& columns, std::vector<std::size_t>& widths, std::size_t room) {
  std::size_t total = 0;
  for (std::size_t& width : widths) {
    width = std::min(width, room);
    total += width > 0 ? width + kGap.size() : 0;
  }
  for (; total > room; --total) {
    std::size_t* widest = nullptr;
    std::size_t most = 0;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const bool place = columns[i].fit == Column::Fit::kPlace;
      if (!place && columns[i].fit != Column::Fit::kName) continue;
      const std::size_t spare =
          (widths[i] - std::min(widths[i], place ? kNarrowestPlace : kNarrowestName)) * (place ? 1 : 2);
      if (spare > most) widest = &widths[i];
      most = std::max(most, spare);
    }
    if (widest == nullptr) return;
    --*widest;
  }
}

}  // namespace

std::string Layout::toned(const std::string& text, Tone tone) const {
  return colour_ && tone != Tone::kPlain ? fmt::format("\033[{}m{}\033[0m", static_cast<int>(tone), text) : text;
}

void Layout::paragraph(std::string_view text, Tone tone) {
  if (markdown_) {
    text_ += markdown_paragraph(text, tone);
    return;
  }
  const std::string shown = printable(text);
  std::string line;
  for (std::string_view rest = shown; !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find(' ', 1));
    rest.remove_prefix(word.size());
    if (!line.empty() && width_of(line) + width_of(word) > width_) {
      text_ += toned(line, tone) + '\n';
      line = " ";
    }
    line += word;
  }
  text_ += toned(line, tone) + '\n';
}

void Layout::table(const std::vector<Column>& columns, const std::vector<std::vector<Cell>>& rows) {
  if (markdown_) {
    text_ += markdown_table(columns, rows);
    return;
  }
  std::vector<std::size_t> widths(columns.size());
  std::vector<Cell> headings;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (const std::vector<Cell>& row : rows) widths[i] = std::max(widths[i], width_of(printable(row[i].text)));
    if (widths[i] > 0) widths[i] = std::max(widths[i], width_of(columns[i].heading));
    headings.push_back({columns[i].heading, Tone::kFaint});
  }
  shrink(columns, widths, width_);
  const auto print = [&](const std::vector<Cell>& row) {
    std::string line;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string text = cut(printable(row[i].text), widths[i]);
      const std::string padding(widths[i] - width_of(text), ' ');
      line += kGap;
      line += columns[i].fit == Column::Fit::kRight ? padding + toned(text, row[i].tone)
                                                    : toned(text, row[i].tone) + padding;
    }
    text_ += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  };
  print(headings);
  std::for_each(rows.begin(), rows.end(), print);
}

void Layout::blank_line() {
  if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
}

}  // namespace causal::terminal
