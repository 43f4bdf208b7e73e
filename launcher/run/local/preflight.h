// Checks the options against the program before it starts, as far as that can be known.
#pragma once

#include "run/local/binaries.h"
#include "run/options.h"
#include "symbols/executable.h"

namespace causal::run {

struct Program {
  std::string path;
  std::vector<std::string> arguments;
  symbols::Executable executable;

  // Throws Error if the words name no program that can be run.
  static Program named(const std::vector<std::string>& words, const std::string& command);
};

// The program and those of its libraries that are in scope.
std::vector<OpenBinary*> binaries_in_scope(const Program& program, const Options& options, Binaries& binaries);

// Whether these are all the code in scope. If not, as for a script, the rest is met as it runs.
bool is_whole_scope(const std::vector<OpenBinary*>& known, const Options& options);

// Throws Error for a scope that matches nothing, and for a line or function that has no code.
void check_options(const Program& program, const Options& options, const std::vector<OpenBinary*>& known,
                   Binaries& binaries);
// The same for the lines and functions alone, where all that the program has `loaded` is at hand.
void check_places(const Options& options, const std::vector<OpenBinary*>& known,
                  const std::vector<OpenBinary*>& loaded);

}  // namespace causal::run
