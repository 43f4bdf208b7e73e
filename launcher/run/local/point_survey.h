// Looks for places that would make good progress points: much of the work passes through them, at a steady rate that a
// breakpoint can follow.
#pragma once

#include "run/local/point_trials.h"

namespace causal::run {

struct Survey {
  std::vector<PlaceTrial> fit;          // Best first. If none is rare enough, the least frequent that can be borne.
  std::vector<PlaceTrial> near_misses;  // The busiest first.
  bool goes_on = true;                  // False once the program is over.
};

enum class SurveyDepth { kFirstGood, kThorough };

// Tries the places that have been busy in `recent`. Breakpoints must be available.
Survey survey_points(LocalProgram& program, Recorder& recorder, const RecentStacks& recent, SurveyDepth depth);

// Whether the program has worked for long enough since `recent` began, which was `elapsed` ago, for a survey.
bool is_ready_for_survey(const RecentStacks& recent, Duration elapsed);

}  // namespace causal::run
