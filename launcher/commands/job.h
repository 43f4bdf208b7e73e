// `causal run` as one rank of an MPI job.
#pragma once

#include "commands/run_flags.h"
#include "run/local/preflight.h"

namespace causal::commands {

// Whether the ranks are to be profiled as one job. Every rank comes to the same answer.
bool is_rank_of_mpi_job(const RunFlags& flags, const run::Program& program);

// The program takes over this process. This returns in another, where the launcher has gone on.
int profile_rank(const RunFlags& flags, const run::Program& program);

}  // namespace causal::commands
