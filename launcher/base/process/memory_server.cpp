#include "base/process/memory_server.h"

#include <fmt/format.h>
#include <pthread.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <mutex>

#include "base/files/descriptor.h"
#include "protocol/shared_memory.h"

namespace causal::process {
namespace {

// Each user needs an open file of its own, since its lock belongs to that.
Descriptor reopen(const protocol::MemoryRequest& request) {
  const std::string path = fmt::format("/proc/self/fd/{}", request.address.descriptor);
  std::error_code gone;
  if (!std::filesystem::read_symlink(path, gone).string().starts_with("/memfd:causal")) return {};
  return Descriptor(open(path.c_str(), (request.access == protocol::Access::kRead ? O_RDONLY : O_RDWR) | O_CLOEXEC));
}

void answer(const Descriptor& client) {
  ucred peer{};
  socklen_t length = sizeof peer;
  if (getsockopt(client.number(), SOL_SOCKET, SO_PEERCRED, &peer, &length) != 0 || peer.uid != geteuid()) return;
  const timeval patience{.tv_sec = 1};
  setsockopt(client.number(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  protocol::MemoryRequest request;
  if (recv(client.number(), &request, sizeof request, 0) != sizeof request) return;
  const Descriptor file = reopen(request);
  if (!file) return;
  const int number = file.number();
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof number)] = {};
  char byte = 0;
  iovec content{&byte, 1};
  const msghdr message{.msg_iov = &content, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
  *CMSG_FIRSTHDR(&message) = {CMSG_LEN(sizeof number), SOL_SOCKET, SCM_RIGHTS};
  std::memcpy(CMSG_DATA(CMSG_FIRSTHDR(&message)), &number, sizeof number);
  sendmsg(client.number(), &message, MSG_NOSIGNAL);
}

void* serve(void* listener) {
  while (const Descriptor client{accept4(*static_cast<int*>(listener), nullptr, nullptr, SOCK_CLOEXEC)}) answer(client);
  return nullptr;
}

void start() {
  if (prctl(PR_GET_SECCOMP) != 0) return;
  static int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  const sockaddr_un name = protocol::socket_of(getpid());
  if (bind(listener, reinterpret_cast<const sockaddr*>(&name), sizeof name) != 0 || listen(listener, SOMAXCONN) != 0)
    return;
  sigset_t all, previous;
  sigfillset(&all);  // The main thread waits for signals, so this one must take none.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 << 10);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread;
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  pthread_create(&thread, &attributes, serve, &listener);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace

void serve_shared_memory() {
  static std::once_flag started;
  std::call_once(started, start);
}

}  // namespace causal::process
