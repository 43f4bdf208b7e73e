// Lets a program keep this process, while the launcher goes on in one of its own. Whoever started us then waits for the
// program alone, so a launcher that dies or stalls can neither end the program nor keep its starter waiting.
#pragma once

#include <functional>

#include "base/files/descriptor.h"
#include "base/process/child.h"

namespace causal::process {

class Detached {
 public:
  // Returns only in the launcher's new process, which has no descriptor but standard error. This process waits until
  // start() is called there, or that process fails.
  explicit Detached(const Launch& plain);

  int program() const { return program_; }
  // Turns the first process into the program, with these settings.
  void start(const std::vector<std::string>& settings);
  // It exits with this status instead.
  void refuse(int status);

  // Calls `print` with the program's standard error as our own. It is held only meanwhile, since mpirun waits until all
  // that hold it have ended.
  void speak(const std::function<void()>& print) const;

 private:
  Descriptor reopen_stderr() const;

  int program_;
  Descriptor pipe_;
  bool keeps_stderr_ = true;
};

}  // namespace causal::process
