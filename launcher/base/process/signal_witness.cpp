#include "base/process/signal_witness.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <vector>

#include "base/files/descriptor.h"
#include "base/files/small_file.h"
#include "base/proc/processes.h"

namespace causal::process {
namespace {

// A service manager signals the members of a group one by one.
constexpr timespec kTimeToArrive{0, 20'000'000};
constexpr int kMillisecondsToAnswer = 1000;

Descriptor& connection() {
  static Descriptor socket;
  return socket;
}

// It sheds the launcher's name and command line, so that `pkill causal` is seen to mean the launcher alone.
[[noreturn]] void witness(int socket, std::size_t command_line_size, const std::vector<int>& inherited) {
  prctl(PR_SET_NAME, "signal-witness");
  std::memset(program_invocation_name, 0, command_line_size);
  dup2(socket, 0);
  for (const int descriptor : inherited) close(descriptor);
  for (int signal = 0; read(0, &signal, sizeof signal) > 0;) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal);
    const int got = sigtimedwait(&set, nullptr, &kTimeToArrive);
    if (write(0, &got, sizeof got) < 0) break;
  }
  _exit(0);
}

}  // namespace

void start_signal_witness() {
  int ends[2];
  if (connection() || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) return;
  connection() = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  const std::string command_line = read_small_file("/proc/self/cmdline");
  // Started through the loader, the launcher's own words are only the end of the line.
  const std::size_t start = command_line.find(program_invocation_name);
  std::vector<int> inherited;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored))
    inherited.push_back(std::stoi(entry.path().filename()));
  std::erase(inherited, 0);
  sigset_t all, previous;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &previous);
  if (fork() == 0) witness(far_end.number(), start == 0 ? command_line.size() : 0, inherited);
  sigprocmask(SIG_SETMASK, &previous, nullptr);
}

bool witness_also_got(int signal) {
  const int socket = connection().number();
  int got = 0;
  while (recv(socket, &got, sizeof got, MSG_DONTWAIT) > 0) {  // Answers that came too late.
  }
  pollfd answer{socket, POLLIN};
  return send(socket, &signal, sizeof signal, MSG_NOSIGNAL) > 0 && poll(&answer, 1, kMillisecondsToAnswer) > 0 &&
         recv(socket, &got, sizeof got, 0) > 0 && got == signal;
}

}  // namespace causal::process
