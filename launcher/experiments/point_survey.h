// Looks for places that would make good progress points: those that are reached steadily, and not too often.
#pragma once

#include "experiments/supervisor.h"

namespace causal::experiments {

struct Suggestion {
  std::string place;  // As --progress takes it.
  std::string function;
  double visits_per_second = 0;
  double variation = 0;  // Of the time between visits: its standard deviation over its mean.
  std::size_t registers = 0;
};

// Samples the running program to find candidates, then tries them four breakpoints at a time. Best first.
std::vector<Suggestion> survey_points(Laboratory& laboratory, Supervisor& supervisor);

}  // namespace causal::experiments
