#include "base/process/placement.h"

#include <sys/utsname.h>
#include <unistd.h>

#include <charconv>
#include <cstdlib>
#include <cstring>

namespace causal::process {

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

std::optional<int> job_rank() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    const char* text = std::getenv(name);
    int rank = 0;
    if (text != nullptr && std::from_chars(text, text + std::strlen(text), rank).ec == std::errc()) return rank;
  }
  return std::nullopt;
}

// Slurm's count is that of the step: a batch script, which may start all the ranks itself, is in none.
bool job_has_other_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* text = std::getenv(name)) return std::strtol(text, nullptr, 10) > 1;
  }
  return job_rank().value_or(0) > 0;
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
