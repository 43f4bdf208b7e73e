// Folded stacks, as flame graph tools read them: a line for each stack, and then a number.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace causal::exports {

class FoldedStacks {
 public:
  // `labels` are outermost first. Equal stacks add up.
  void add(const std::vector<std::string>& labels, double value);

  // Throws Error if the file cannot be written, or is of another kind.
  void write(const std::string& path) const;

 private:
  std::map<std::string, double> values_;
};

}  // namespace causal::exports
