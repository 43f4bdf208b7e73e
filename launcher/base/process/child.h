// Starts the user's program, and stands in for it: its signals and its exit status pass through.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <optional>
#include <string>
#include <vector>

namespace causal::process {

// The file that `name` runs, searched for as a shell would. Throws Error if it is missing or not executable.
std::string find_program(const std::string& name);

struct Launch {
  std::string path;
  std::vector<std::string> arguments;  // The first is the program's name.
  std::vector<std::string> settings;   // NAME=VALUE, each replacing or added to our own environment.
  int input = 0;                       // The descriptor that becomes its standard input.
};

struct Exit {
  int code = 0;
  int signal = 0;  // Not zero if it died of one.
};

// While one exists, the signals that would end the launcher go to the program instead.
class Child {
 public:
  // Throws Error if the program cannot be started.
  explicit Child(const Launch& launch);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  pid_t pid() const { return pid_; }

  // Sleeps for `timeout`, or until a signal arrives or the program ends. Once it has ended, returns how.
  std::optional<Exit> wait_for(std::chrono::nanoseconds timeout);

  // The user asked for the run to end, as with Ctrl-C.
  bool interrupted() const { return interrupted_; }

  // Whether the run has been stopped, as by Ctrl-Z, at any time since the last call.
  bool take_stopped();

  void send(int signal) const;

 private:
  void reap();
  void handle(const siginfo_t& signal);

  pid_t pid_ = 0;
  std::optional<Exit> exit_;
  bool interrupted_ = false;
  bool stopped_ = false;
  bool was_stopped_ = false;
  sigset_t original_mask_{};
};

// Turns this process into the program. Throws Error if that fails.
[[noreturn]] void become(const Launch& launch);

// Returns the program's exit code, or dies of the signal that it died of.
int pass_on(Exit exit);

}  // namespace causal::process
