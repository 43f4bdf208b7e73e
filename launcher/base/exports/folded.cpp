#include "base/exports/folded.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/files/gzip_file.h"
#include "base/files/output_file.h"
#include "base/terminal/terminal.h"

namespace causal::exports {
namespace {

bool starts_as_folded(std::string_view text) {
  bool has_stack = false;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
    const std::string_view line = text.substr(0, end);
    const std::size_t gap = line.find_last_not_of("0123456789");
    if (gap == std::string_view::npos || gap + 1 == line.size() || line[gap] != ' ') return false;
    has_stack = has_stack || line.find(';') != std::string_view::npos;
  }
  return has_stack;
}

}  // namespace

void FoldedStacks::add(const std::vector<std::string>& labels, double value) {
  std::string line;
  for (const std::string& label : labels) {
    std::string text = terminal::printable(label);
    std::ranges::replace(text, ';', ',');  // Rust's array types have the separator in them.
    line += (line.empty() ? "" : ";") + text;
  }
  values_[line] += value;
}

void FoldedStacks::write(const std::string& path) const {
  std::string text;
  for (const auto& [line, value] : values_) text += fmt::format("{} {:.0f}\n", line, value);
  write_output(
      path,
      {"a file of folded stacks", [](const std::string& old) { return starts_as_folded(unpacked_start_of(old)); }},
      text);
}

}  // namespace causal::exports
