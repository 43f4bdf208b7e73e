#include "base/process/child.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <sstream>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/process/signal_witness.h"

namespace causal::process {
namespace {

constexpr int kEndingSignals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
constexpr int kOtherForwardedSignals[] = {SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH, SIGCONT};
// The launcher's own writes raise these. They must fail the write, not end the run.
constexpr int kSwallowedSignals[] = {SIGPIPE, SIGXFSZ, SIGCHLD};

sigset_t watched_signals() {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : kEndingSignals) sigaddset(&set, signal);
  for (const int signal : kOtherForwardedSignals) sigaddset(&set, signal);
  for (const int signal : kSwallowedSignals) sigaddset(&set, signal);
  return set;
}

bool is_among(int signal, const auto& signals) { return std::count(std::begin(signals), std::end(signals), signal); }

bool is_ignored(int signal) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

bool is_runnable(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && access(path.c_str(), X_OK) == 0;
}

std::vector<std::string> environment_with(const std::vector<std::string>& settings) {
  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) environment.emplace_back(*entry);
  for (const std::string& setting : settings) {
    const std::string_view name(setting.data(), setting.find('=') + 1);
    std::erase_if(environment, [&](const std::string& entry) { return entry.starts_with(name); });
    environment.push_back(setting);
  }
  return environment;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

Error start_error(const std::string& path, int failure) {
  return {fmt::format("cannot start {}: {}", path, std::strerror(failure)),
          failure == ENOENT ? "The interpreter that its first line or its ELF header names is missing."
                            : "Check that it runs by itself.",
          failure == ENOENT ? exit_status::kNotFound : exit_status::kNotExecutable};
}

}  // namespace

std::string find_program(const std::string& name) {
  if (name.find('/') == std::string::npos) {
    const char* search_path = std::getenv("PATH");
    std::istringstream folders(search_path != nullptr ? search_path : "/usr/local/bin:/usr/bin:/bin");
    for (std::string folder; std::getline(folders, folder, ':');) {
      std::string path = (folder.empty() ? "." : folder) + '/' + name;
      if (is_runnable(path)) return path;
    }
    throw Error(fmt::format("program not found: {}", name),
                is_runnable(name) ? fmt::format("It is not on PATH, but it is in this folder: write ./{}", name)
                                  : "Check its spelling and PATH, or give its path.",
                exit_status::kNotFound);
  }
  struct stat status {};
  if (stat(name.c_str(), &status) != 0) {
    throw Error(fmt::format("program not found: {} ({})", name, std::strerror(errno)),
                "Check the path, and that the program has been built.", exit_status::kNotFound);
  }
  if (!is_runnable(name)) {
    throw Error(fmt::format("{} is not executable", name),
                S_ISDIR(status.st_mode) ? "It is a folder: name the program in it."
                                        : "If it is a program, allow it to run with `chmod +x`.",
                exit_status::kNotExecutable);
  }
  return name;
}

Child::Child(const Launch& launch) {
  std::vector<std::string> arguments = launch.arguments;
  std::vector<std::string> environment = environment_with(launch.settings);
  const std::vector<char*> argv = pointers_to(arguments);
  const std::vector<char*> envp = pointers_to(environment);

  start_signal_witness();
  int report[2];
  if (pipe2(report, O_CLOEXEC) != 0) throw start_error(launch.path, errno);
  const sigset_t watched = watched_signals();
  sigprocmask(SIG_BLOCK, &watched, &original_mask_);
  const auto inherited_action = std::signal(SIGCHLD, SIG_DFL);  // Ignored, it would discard the exit status.
  pid_ = fork();
  int failure = pid_ < 0 ? errno : 0;
  if (pid_ == 0) {
    std::signal(SIGCHLD, inherited_action);
    sigprocmask(SIG_SETMASK, &original_mask_, nullptr);
    if (launch.input != STDIN_FILENO) dup2(launch.input, STDIN_FILENO);
    execvpe(launch.path.c_str(), argv.data(), envp.data());
    failure = errno;
    _exit(write(report[1], &failure, sizeof failure) < 0 ? 1 : 0);
  }
  close(report[1]);
  if (pid_ > 0 && read(report[0], &failure, sizeof failure) > 0) waitpid(pid_, nullptr, 0);
  close(report[0]);
  if (failure != 0) {
    sigprocmask(SIG_SETMASK, &original_mask_, nullptr);
    throw start_error(launch.path, failure);
  }
}

Child::~Child() {
  const sigset_t watched = watched_signals();
  const timespec now{};
  while (sigtimedwait(&watched, nullptr, &now) > 0) {
  }
  sigprocmask(SIG_SETMASK, &original_mask_, nullptr);
}

std::optional<Exit> Child::wait_for(std::chrono::nanoseconds timeout) {
  const sigset_t watched = watched_signals();
  const auto nanoseconds = std::max<std::int64_t>(timeout.count(), 0);
  const timespec span{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  siginfo_t signal{};
  int taken = sigtimedwait(&watched, &signal, &span);
  // A stop interrupts the wait, and leaves the SIGCONT that tells of it pending.
  const timespec at_once{};
  if (taken < 0 && errno == EINTR) taken = sigtimedwait(&watched, &signal, &at_once);
  if (taken > 0) handle(signal);
  return exit_;
}

void Child::handle(const siginfo_t& signal) {
  const int number = signal.si_signo;
  if (number == SIGCHLD) reap();
  if (number == SIGCONT) was_stopped_ = true;
  if (is_among(number, kSwallowedSignals)) return;
  if (is_among(number, kEndingSignals) && !is_ignored(number)) interrupted_ = true;
  // The terminal signals the whole group, the program included; only a hang-up goes to the session's leader alone.
  const bool from_terminal = signal.si_code == SI_KERNEL && !(number == SIGHUP && getsid(0) == getpid());
  const bool came_to_group = witness_also_got(number) && getpgid(pid_) == getpgrp();
  if (!from_terminal && !came_to_group && signal.si_pid != pid_) send(number);
}

void Child::reap() {
  for (int status = 0; !exit_ && waitpid(pid_, &status, WNOHANG | WUNTRACED | WCONTINUED) == pid_;) {
    stopped_ = WIFSTOPPED(status);
    if (WIFEXITED(status)) {
      exit_ = Exit{.code = WEXITSTATUS(status)};
    } else if (WIFSIGNALED(status)) {
      exit_ = Exit{.signal = WTERMSIG(status)};
    } else {
      was_stopped_ = true;
    }
  }
}

bool Child::take_stopped() { return std::exchange(was_stopped_, false) || stopped_; }

void Child::send(int signal) const {
  if (!exit_) kill(pid_, signal);
}

void become(const Launch& launch) {
  std::vector<std::string> arguments = launch.arguments;
  std::vector<std::string> environment = environment_with(launch.settings);
  execvpe(launch.path.c_str(), pointers_to(arguments).data(), pointers_to(environment).data());
  throw start_error(launch.path, errno);
}

int pass_on(Exit exit) {
  if (exit.signal == 0) return exit.code;
  std::fflush(nullptr);
  const rlimit no_core{};  // Ours would overwrite the program's.
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(exit.signal, SIG_DFL);
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, exit.signal);
  sigprocmask(SIG_UNBLOCK, &set, nullptr);
  kill(getpid(), exit.signal);
  return 128 + exit.signal;
}

}  // namespace causal::process
