#include <fmt/format.h>

#include <algorithm>

#include "base/terminal/terminal.h"
#include "tools/heap/renderings.h"

namespace causal::heap {

std::string to_folded(const Analysis& analysis, const Moment& moment) {
  std::map<std::string, Sums> lines;
  for (const auto& [innermost, sums] : analysis.heap_at(moment).stacks) {
    if (sums[kLiveBytes] <= 0) continue;
    std::vector<std::string> labels;
    Stack stack = innermost;
    do {
      std::string label = terminal::printable(label_of(analysis.frame_of(stack)));
      std::replace(label.begin(), label.end(), ';', ',');  // Rust's array types have the separator in them.
      labels.push_back(std::move(label));
      stack = analysis.recording().nodes[stack].caller;
    } while (stack != kNoStack);
    lines[fmt::format("{}", fmt::join(labels.rbegin(), labels.rend(), ";"))] += sums;
  }
  std::string text;
  for (const auto& [line, sums] : lines) text += fmt::format("{} {}\n", line, sums[kLiveBytes]);
  return text;
}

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

}  // namespace causal::heap
