// The options that say which part of the profiles a report is about, shared by the commands that make one.
#pragma once

#include <vector>

#include "base/cli/command.h"
#include "report/report.h"

namespace causal::report {

inline std::vector<cli::Option> selection_options(Request& request) {
  return {
      {"--build", "WHICH",
       "The build and load to show: its number or label, latest, previous or all; several are pooled (default: "
       "latest).",
       &request.builds},
      {"--from", "SECONDS", "Leave out what came before this time in each run.", &request.window.from},
      {"--to", "SECONDS", "Leave out what came after this time in each run.", &request.window.to},
  };
}

}  // namespace causal::report
