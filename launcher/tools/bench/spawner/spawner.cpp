// Starts and times programs on request. See protocol.h.
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <initializer_list>

#include "protocol.h"

namespace causal::spawner {
namespace {

constexpr int kMostInherited = 4096;  // Descriptors.

volatile sig_atomic_t running = 0;
volatile int exec_failure = 0;  // Written by the child, which shares our memory until its exec.

// A shell passes no signal on to its children, so each descendant gets it from us, as it would from a terminal.
void signal_tree(pid_t process, int number) {
  char path[64] = "/proc/";
  char* end = path + std::strlen(path);
  for (const char* part : {"/task/", "/children"}) end = stpcpy(std::to_chars(end, end + 16, process).ptr, part);
  char children[4096];
  const int list = open(path, O_RDONLY | O_CLOEXEC);
  const ssize_t size = list >= 0 ? read(list, children, sizeof children) : 0;
  if (list >= 0) close(list);
  kill(process, number);
  pid_t child = 0;
  for (ssize_t i = 0; i < size; ++i) {  // Each id has a space after it.
    if (children[i] == ' ' && child > 0) signal_tree(child, number);
    child = children[i] == ' ' ? 0 : child * 10 + (children[i] - '0');
  }
}

// The terminal signals the program itself.
void pass_on(int number, siginfo_t* signal, void* /*context*/) {
  const int saved_errno = errno;
  if (running > 0 && signal->si_code != SI_KERNEL) signal_tree(running, number);
  errno = saved_errno;
}

void handle_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;
    action.sa_sigaction = pass_on;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(number, &action, nullptr);
  }
  prctl(PR_SET_PDEATHSIG, SIGTERM);
}

std::int64_t now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

[[noreturn]] void become(const char* path, char** arguments, char** settings, const int* streams) {
  for (int stream = 0; stream < kStreams; ++stream) dup2(streams[stream], stream);
  execvpe(path, arguments, settings);
  exec_failure = errno;
  _exit(127);
}

__attribute__((noinline)) Reply run(const char* path, char** arguments, char** settings, const int* streams) {
  exec_failure = 0;
  const std::int64_t start = now();
  const pid_t child = vfork();
  if (child == 0) become(path, arguments, settings, streams);
  Reply reply{.start = start, .failure = child < 0 ? errno : exec_failure};
  running = child;
  if (child > 0) wait4(child, &reply.status, 0, &reply.usage);
  reply.end = now();
  running = 0;
  return reply;
}

// Points `words` at the next `count` strings of `text`, ends the list, and returns the text that is left.
char* list_words(char* text, std::uint32_t count, char** words) {
  for (std::uint32_t i = 0; i < count; ++i, text += std::strlen(text) + 1) words[i] = text;
  words[count] = nullptr;
  return text;
}

bool serve(int socket) {
  Request request{};
  Rights rights{};
  iovec part{&request, sizeof request};
  msghdr message{.msg_iov = &part, .msg_iovlen = 1, .msg_control = &rights, .msg_controllen = sizeof rights};
  if (recvmsg(socket, &message, MSG_WAITALL | MSG_CMSG_CLOEXEC) != sizeof request) return false;
  if (message.msg_controllen < sizeof rights) return false;
  int streams[kStreams];
  std::memcpy(streams, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof streams);

  const std::size_t pointers = std::size_t{request.arguments} + request.settings + 2;
  auto* const arguments = static_cast<char**>(std::malloc(pointers * sizeof(char*) + request.text_size));
  if (arguments == nullptr) return false;
  char** const settings = arguments + request.arguments + 1;
  char* const path = reinterpret_cast<char*>(arguments + pointers);
  bool served = recv(socket, path, request.text_size, MSG_WAITALL) == request.text_size;
  if (served) {
    list_words(list_words(path + std::strlen(path) + 1, request.arguments, arguments), request.settings, settings);
    const bool forbid = request.forbid_huge_pages != 0 && prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) == 0;
    if (forbid) prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    const Reply reply = run(path, arguments, settings, streams);
    if (forbid) prctl(PR_SET_THP_DISABLE, 0, 0, 0, 0);
    for (const int stream : streams) close(stream);
    served = send(socket, &reply, sizeof reply, MSG_NOSIGNAL) == sizeof reply;
  }
  std::free(arguments);
  return served;
}

// A server that a program left running still writes to our pipes, and would die of SIGPIPE if nobody read them.
// So a detached process throws away what comes, until the last writer has gone.
void outlive_writers(int output, int errors) {
  pollfd pipes[] = {{output, POLLIN}, {errors, POLLIN}};
  poll(pipes, 2, 0);
  if ((pipes[0].revents & pipes[1].revents & POLLHUP) != 0 || fork() != 0) return;
  setsid();
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) std::signal(number, SIG_DFL);
  // It must keep no folder busy, and no pipe open on whose end our caller waits.
  [[maybe_unused]] const int moved = chdir("/");
  for (int descriptor = 0; descriptor < std::max({output, errors, kMostInherited}); ++descriptor) {
    if (descriptor != output && descriptor != errors) close(descriptor);
  }
  while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
    poll(pipes, 2, -1);
    for (pollfd& pipe : pipes) {
      char discarded[16384];
      if (pipe.revents != 0 && read(pipe.fd, discarded, sizeof discarded) <= 0) pipe.fd = -1;
    }
  }
}

}  // namespace
}  // namespace causal::spawner

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  for (int i = 1; i < argc; ++i) fcntl(std::atoi(argv[i]), F_SETFD, FD_CLOEXEC);
  const int socket = std::atoi(argv[1]);
  std::signal(SIGCHLD, SIG_DFL);  // Ignored, it would discard the program's status and usage.
  causal::spawner::handle_signals();
  while (causal::spawner::serve(socket)) {
  }
  causal::spawner::outlive_writers(std::atoi(argv[2]), std::atoi(argv[3]));
  return 0;
}
