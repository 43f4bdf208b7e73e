// Runs a helper program to its end, for what it prints.
#pragma once

#include <string>
#include <vector>

namespace causal::process {

struct Output {
  std::string text;
  bool succeeded = false;
};

enum class Errors { kShown, kKept };  // On our own standard error, or in the text.

// The first word is looked for on PATH.
Output output_of(std::vector<std::string> words, Errors errors);

}  // namespace causal::process
