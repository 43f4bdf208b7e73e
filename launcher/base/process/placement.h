// Where this process stands in a job that runs on several machines.
#pragma once

#include <optional>
#include <string>

namespace causal::process {

std::string host_name();

// As Open MPI, MPICH, PMIx or Slurm tell it.
std::optional<int> job_rank();
std::optional<int> job_size();
bool job_has_other_ranks();
bool job_is_on_this_host();

// Replaces %h (host), %p (our process id), %r (rank, or 0 outside a job) and %%. Any other % stays as it is.
std::string expand_placeholders(const std::string& pattern);

}  // namespace causal::process
