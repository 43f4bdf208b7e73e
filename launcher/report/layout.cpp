#include "report/layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/terminal.h"

namespace causal::report {
namespace {

constexpr std::string_view kGap = "  ";
constexpr std::size_t kNarrowestStart = 8;
constexpr std::size_t kNarrowestEnd = 16;

// In a terminal's cells, as fmt reckons them when it pads: East Asian characters and emoji take two.
std::size_t width_of(std::string_view text) {
  const std::size_t room = text.size() + 1;
  return room - (fmt::formatted_size("{:<{}}", text, room) - text.size());
}

bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

std::string cut(std::string_view text, std::size_t width, bool keep_end) {
  if (width_of(text) <= width) return std::string(text);
  const auto part = [&](std::size_t bytes) {
    return keep_end ? text.substr(text.size() - bytes) : text.substr(0, bytes);
  };
  std::size_t bytes = std::min(text.size() - 1, 4 * width);
  while (bytes > 0 &&
         (continues_character(text[keep_end ? text.size() - bytes : bytes]) || width_of(part(bytes)) >= width)) {
    --bytes;
  }
  return keep_end ? "…" + std::string(part(bytes)) : std::string(part(bytes)) + "…";
}

// Takes from the widest column that may be cut. Ends, which name a line, are spared more than starts.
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
      const bool end = columns[i].fit == Column::Fit::kKeepEnd;
      if (!end && columns[i].fit != Column::Fit::kKeepStart) continue;
      const std::size_t spare =
          (widths[i] - std::min(widths[i], end ? kNarrowestEnd : kNarrowestStart)) * (end ? 1 : 2);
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
  const std::string shown = cli::printable(text);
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
  std::vector<std::size_t> widths(columns.size());
  std::vector<Cell> headings;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (const std::vector<Cell>& row : rows) widths[i] = std::max(widths[i], width_of(cli::printable(row[i].text)));
    if (widths[i] > 0) widths[i] = std::max(widths[i], width_of(columns[i].heading));
    headings.push_back({columns[i].heading, Tone::kFaint});
  }
  shrink(columns, widths, width_);
  const auto print = [&](const std::vector<Cell>& row) {
    std::string line;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string text = cut(cli::printable(row[i].text), widths[i], columns[i].fit == Column::Fit::kKeepEnd);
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

}  // namespace causal::report
