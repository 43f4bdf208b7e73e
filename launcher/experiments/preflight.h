// Checks a question against the program before it starts, as far as that can be known.
#pragma once

#include "experiments/binaries.h"
#include "experiments/question.h"
#include "symbols/executable.h"

namespace causal::experiments {

struct Program {
  std::string path;
  std::vector<std::string> arguments;
  symbols::Executable executable;

  // Throws Error if the words name no program that can be run.
  static Program named(const std::vector<std::string>& words, const std::string& command);
};

// The program and those of its libraries that are in scope.
std::vector<OpenBinary*> binaries_in_scope(const Program& program, const Question& question, Binaries& binaries);

// Whether these are all the code that the question is about. If not, as for a script, the rest is met as it runs.
bool is_whole_scope(const std::vector<OpenBinary*>& known, const Question& question);

// Throws Error for a scope that matches nothing, and for a line or function that has no code.
void check_question(const Program& program, const Question& question, const std::vector<OpenBinary*>& known);

}  // namespace causal::experiments
