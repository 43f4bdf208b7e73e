// Starts and times programs on request. See protocol.h.
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <initializer_list>

#include "protocol.h"

namespace causal::spawner {
namespace {

constexpr unsigned kGraceSeconds = 2;

volatile sig_atomic_t running = 0;
volatile int exec_failure = 0;  // Written by the child, which shares our memory until its exec.

// The terminal signals the program itself. One that will not end is killed after a grace.
void pass_on(int number, siginfo_t* signal, void* /*context*/) {
  if (running <= 0) return;
  if (number == SIGALRM) {
    kill(running, SIGKILL);
    return;
  }
  if (signal->si_code != SI_KERNEL) kill(running, number);
  alarm(kGraceSeconds);
}

void handle_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM}) {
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
  alarm(0);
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

}  // namespace
}  // namespace causal::spawner

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const int socket = std::atoi(argv[1]);
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  std::signal(SIGCHLD, SIG_DFL);  // Ignored, it would discard the program's status and usage.
  causal::spawner::handle_signals();
  while (causal::spawner::serve(socket)) {
  }
  return 0;
}
