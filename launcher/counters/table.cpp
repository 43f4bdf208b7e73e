#include "counters/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "cli/terminal.h"

namespace causal::counters {
namespace {

std::size_t characters(const std::string& text) {
  return std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xc0) != 0x80; });
}

std::string with_prefix(double amount, double base, std::span<const char* const> suffixes) {
  std::size_t step = 0;
  for (; amount >= 999.5 && step + 1 < suffixes.size(); ++step) amount /= base;
  return fmt::format("{:.3g}{}", amount, suffixes[step]);
}

}  // namespace

std::string table(std::string_view alignment, const std::vector<Row>& rows, std::size_t least_width) {
  std::vector<std::size_t> widths(alignment.size(), least_width);
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], characters(cli::printable(row[i])));
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = cli::printable(row[i]);
      const std::string padding(widths[i] - characters(cell), ' ');
      line += "  ";
      line += alignment[i] == 'r' ? padding + cell : cell + padding;
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string streamed_table(std::string_view alignment, const std::vector<Row>& rows, bool is_first) {
  const std::string text = table(alignment, rows, 11);
  return is_first ? text : text.substr(text.find('\n') + 1);
}

std::string amount_text(double amount) {
  static constexpr const char* kSuffixes[] = {"", " k", " M", " G", " T", " P"};
  return with_prefix(amount, 1000, kSuffixes);
}

std::string bytes_text(double bytes) {
  static constexpr const char* kSuffixes[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB"};
  return with_prefix(bytes, 1024, kSuffixes);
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
