#include "base/process/placement.h"

#include <sys/utsname.h>
#include <unistd.h>

#include <charconv>
#include <cstdlib>
#include <cstring>

namespace causal::process {
namespace {

std::optional<int> first_number_of(std::initializer_list<const char*> variables) {
  for (const char* name : variables) {
    const char* text = std::getenv(name);
    int number = 0;
    if (text != nullptr && std::from_chars(text, text + std::strlen(text), number).ec == std::errc()) return number;
  }
  return std::nullopt;
}

}  // namespace

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

std::optional<int> job_rank() {
  return first_number_of({"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"});
}

// Slurm's count is that of the step: a batch script, which may start all the ranks itself, is in none.
std::optional<int> job_size() { return first_number_of({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}); }

bool job_has_other_ranks() { return job_size().value_or(job_rank().value_or(0) + 1) > 1; }

bool job_is_on_this_host() {
  const std::optional<int> here = first_number_of({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"});
  return here ? here == job_size() : first_number_of({"SLURM_STEP_NUM_NODES"}) == 1;
}

std::string expand_placeholders(const std::string& pattern) {
  std::string text;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    switch (pattern[i] == '%' ? pattern[i + 1] : '\0') {
      case 'h': text += host_name(); break;
      case 'p': text += std::to_string(getpid()); break;
      case 'r': text += std::to_string(job_rank().value_or(0)); break;
      case '%': text += '%'; break;
      default: text += pattern[i]; continue;
    }
    ++i;
  }
  return text;
}

}  // namespace causal::process
