// Figures that a command prints itself, such as a load generator's requests a second.
#pragma once

#include <memory>
#include <string>

#include "tools/bench/results.h"
#include "tools/bench/runner.h"

namespace causal::bench {

class PrintedFigure {
 public:
  // From "NAME=PATTERN". Throws Error.
  PrintedFigure(const std::string& flag, const std::string& text, Unit unit);

  const std::string& name() const { return name_; }
  // Takes the last match in the run's output, or else in its standard error.
  void record(const Run& run, Result& result) const;

 private:
  struct Pattern;

  std::string name_;
  std::shared_ptr<const Pattern> pattern_;
  Unit unit_;
};

}  // namespace causal::bench
