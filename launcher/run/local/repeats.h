// Runs a local program as many times as was asked.
#pragma once

#include "run/local/local_program.h"
#include "run/recorder.h"

namespace causal::run {

// Ends early when the recorder stops, the user interrupts, or a run fails. Returns how the last run ended.
process::Exit record_runs(LocalProgram& program, Recorder& recorder, process::Launch launch, std::int64_t runs,
                          bool end_to_end, const std::string& prepare);

}  // namespace causal::run
