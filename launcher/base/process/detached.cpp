#include "base/process/detached.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>

#include <cstring>
#include <filesystem>
#include <sstream>

#include "base/error.h"

namespace causal::process {
namespace {

void point_at_nothing(int descriptor) { dup2(Descriptor(open("/dev/null", O_RDWR | O_CLOEXEC)).number(), descriptor); }

void close_all_but(int kept) {
  std::vector<int> open;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored))
    open.push_back(std::stoi(entry.path().filename()));
  for (const int descriptor : open) {
    if (descriptor > STDERR_FILENO && descriptor != kept) close(descriptor);
  }
  point_at_nothing(STDIN_FILENO);
  point_at_nothing(STDOUT_FILENO);
}

// The message is a status, then each setting with a zero after it. With no whole message the program runs as it is.
[[noreturn]] void become_when_told(Launch launch, const Descriptor& pipe) {
  std::string message;
  char part[4096];
  for (ssize_t size = 0; (size = read(pipe.number(), part, sizeof part)) > 0;) message.append(part, size);
  if (!message.empty() && message[0] != '\0') _exit(message[0]);
  std::istringstream settings(message.ends_with('\0') ? message.substr(1) : "");
  for (std::string setting; std::getline(settings, setting, '\0');) launch.settings.push_back(setting);
  become(launch);
}

}  // namespace

Detached::Detached(const Launch& plain) : program_(getpid()) {
  int ends[2];
  const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) {
    throw Error(fmt::format("cannot start the launcher's process: {}", std::strerror(errno)),
                "Check the limits that `ulimit -u` and `ulimit -n` print.");
  }
  if (child > 0) {
    close(ends[1]);
    waitpid(child, nullptr, 0);
    become_when_told(plain, Descriptor(ends[0]));
  }
  if (fork() != 0) _exit(0);  // The program must not find a child that it did not start.
  close_all_but(ends[1]);
  pipe_ = Descriptor(ends[1]);
}

void Detached::start(const std::vector<std::string>& settings) {
  std::string message(1, '\0');
  for (const std::string& setting : settings) message += setting + '\0';
  if (write(pipe_.number(), message.data(), message.size()) < 0) _exit(exit_status::kFailure);
  pipe_ = {};
  keeps_stderr_ = !reopen_stderr();
  if (!keeps_stderr_) point_at_nothing(STDERR_FILENO);
}

void Detached::refuse(int status) {
  const char byte = static_cast<char>(status);
  if (pipe_ && write(pipe_.number(), &byte, 1) == 1) pipe_ = {};
}

// A regular file keeps no one waiting, and its offset must stay shared with the program.
Descriptor Detached::reopen_stderr() const {
  const std::string path = fmt::format("/proc/{}/fd/2", program_);
  std::error_code gone;
  if (std::filesystem::is_regular_file(path, gone)) return {};
  Descriptor stream(open(path.c_str(), O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
  fcntl(stream.number(), F_SETFL, 0);
  return stream;
}

void Detached::speak(const std::function<void()>& print) const {
  if (!keeps_stderr_) dup2(reopen_stderr().number(), STDERR_FILENO);
  print();
  if (!keeps_stderr_) point_at_nothing(STDERR_FILENO);
}

}  // namespace causal::process
