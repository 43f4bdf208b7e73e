#include "base/process/output.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "base/files/descriptor.h"

namespace causal::process {

Output output_of(std::vector<std::string> words, Errors errors) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return {};
  const Descriptor reader(ends[0]);
  Descriptor writer(ends[1]);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  if (errors == Errors::kKept) posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  const int failure = posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  writer = {};
  Output output;
  char block[4096];
  for (ssize_t size = 0; (size = read(reader.number(), block, sizeof block)) > 0;) output.text.append(block, size);
  int status = 0;
  output.succeeded = failure == 0 && waitpid(child, &status, 0) == child && status == 0;
  return output;
}

}  // namespace causal::process
