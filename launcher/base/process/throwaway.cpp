#include "base/process/throwaway.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>

#include "base/files/descriptor.h"

namespace causal::process {

std::optional<int> in_throwaway_child(const std::function<int()>& probe) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return std::nullopt;
  const Descriptor reader(ends[0]);
  Descriptor writer(ends[1]);
  int result = 0;
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_DUMPABLE, 0);  // Its death must leave no core file.
    std::signal(SIGSYS, SIG_DFL);
    result = probe();
    _exit(write(writer.number(), &result, sizeof result) < 0 ? 1 : 0);
  }
  writer = {};
  const bool answered = TEMP_FAILURE_RETRY(read(reader.number(), &result, sizeof result)) == sizeof result;
  if (child > 0) waitpid(child, nullptr, 0);
  return answered ? std::optional(result) : std::nullopt;
}

}  // namespace causal::process
