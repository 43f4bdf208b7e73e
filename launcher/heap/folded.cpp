#include <fmt/format.h>

#include <algorithm>

#include "cli/terminal.h"
#include "heap/renderings.h"

namespace causal::heap {

std::string to_folded(const Analysis& analysis, const Moment& moment) {
  std::map<std::string, Sums> lines;
  for (const auto& [innermost, sums] : analysis.heap_at(moment).stacks) {
    if (sums[kLiveBytes] <= 0) continue;
    std::vector<std::string> labels;
    Stack stack = innermost;
    do {
      std::string label = cli::printable(label_of(analysis.frame_of(stack)));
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

}  // namespace causal::heap
