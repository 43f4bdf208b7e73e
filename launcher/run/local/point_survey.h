// Looks for places that would make good progress points: those that are reached steadily, and not too often.
#pragma once

#include "run/local/local_program.h"
#include "run/recorder.h"

namespace causal::run {

struct Suggestion {
  std::string place;  // As --progress takes it.
  std::string function;
  double visits_per_second = 0;
  double variation = 0;  // Of the time between visits: its standard deviation over its mean.
  std::size_t registers = 0;
};

// Samples the running program to find candidates, then tries them four breakpoints at a time. Best first.
std::vector<Suggestion> survey_points(LocalProgram& program, Recorder& recorder);

}  // namespace causal::run
