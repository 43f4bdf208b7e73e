#include "counters/figures.h"

#include <fmt/format.h>

#include "base/terminal/terminal.h"

namespace causal::counters {
std::string percent_text(std::optional<double> share, int decimals) {
  return share ? fmt::format("{:.{}f}%", *share * 100, decimals) : "n/a";
}

std::string count_text(const Count& count) {
  return count.value ? fmt::format("{}{:.0f}", count.scaled ? "~" : "", *count.value) : "n/a";
}

std::string notes_text(const std::vector<std::string>& notes) {
  std::string text = notes.empty() ? "" : "\n";
  for (const std::string& note : notes) text += "note: " + terminal::printable(note) + '\n';
  return text;
}

}  // namespace causal::counters
