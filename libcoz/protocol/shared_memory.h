// How an injected library reaches memory that the launcher shares (launcher/base/process/shared_memory.h).
//
// It opens the launcher's descriptor through /proc, maps it and closes it. The loader has just made the same system
// calls, so a filter that lets the program start allows them. Where /proc does not lead to the launcher, as in another
// user or PID namespace or after chroot, the descriptor is asked for over a socket. Nothing here allocates or locks.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <cstddef>
#include <cstdint>

#include "kernel/system_call.h"

namespace causal::protocol {

struct MemoryAddress {
  int launcher = 0;  // Its process id.
  int descriptor = 0;
  std::uint64_t inode = 0;  // Process ids and descriptors are reused.
};

enum class Access : int { kRead = O_RDONLY, kReadWrite = O_RDWR };

// What is sent to the launcher's socket. The answer is one byte, with the descriptor.
struct MemoryRequest {
  MemoryAddress address;
  Access access = Access::kRead;
};

inline char* append(char* to, const char* text) {
  while (*text != '\0') *to++ = *text++;
  return to;
}

inline char* append(char* to, unsigned number) {
  if (number >= 10) to = append(to, number / 10);
  *to = static_cast<char>('0' + number % 10);
  return to + 1;
}

inline sockaddr_un socket_of(int launcher) {
  sockaddr_un name{.sun_family = AF_UNIX};
  append(append(name.sun_path + 1, "causal-"), launcher);
  return name;
}

// Reads "LAUNCHER:DESCRIPTOR:INODE" and a colon after it, if there is one.
inline MemoryAddress take_address(const char*& text) {
  std::uint64_t numbers[3] = {};
  for (std::uint64_t& number : numbers) {
    for (; *text >= '0' && *text <= '9'; ++text) number = number * 10 + (*text - '0');
    if (*text == ':') ++text;
  }
  return {static_cast<int>(numbers[0]), static_cast<int>(numbers[1]), numbers[2]};
}

inline bool is_the_memory(const struct stat& file, const MemoryAddress& address, std::size_t size) {
  return S_ISREG(file.st_mode) && file.st_ino == address.inode && static_cast<std::size_t>(file.st_size) == size;
}

inline long open_through_proc(const MemoryAddress& address, std::size_t size, Access access) {
  char path[48];
  *append(append(append(append(path, "/proc/"), address.launcher), "/fd/"), address.descriptor) = '\0';
  struct stat file {};
  // Merely opening a stranger's pipe or terminal would disturb it.
  if (kernel(SYS_newfstatat, AT_FDCWD, path, &file, 0) != 0 || !is_the_memory(file, address, size)) return -1;
  return kernel(SYS_openat, AT_FDCWD, path, static_cast<int>(access) | O_CLOEXEC);
}

inline long open_through_socket(const MemoryAddress& address, Access access) {
  if (kernel(SYS_prctl, PR_GET_SECCOMP) != 0) return -1;  // A filter may kill for these calls.
  const long socket = kernel(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  if (socket < 0) return -1;
  const timeval patience{.tv_sec = 1};
  for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO})
    kernel(SYS_setsockopt, socket, SOL_SOCKET, option, &patience, sizeof patience);
  const sockaddr_un name = socket_of(address.launcher);
  ucred owner{};
  socklen_t length = sizeof owner;
  const MemoryRequest request{address, access};
  struct {
    alignas(cmsghdr) char header[sizeof(cmsghdr)] = {};
    int descriptor = -1;
  } answer;
  char byte = 0;
  iovec content{&byte, 1};
  msghdr message{.msg_iov = &content, .msg_iovlen = 1, .msg_control = &answer, .msg_controllen = CMSG_LEN(sizeof(int))};
  if (kernel(SYS_connect, socket, &name, sizeof name) == 0 &&
      kernel(SYS_getsockopt, socket, SOL_SOCKET, SO_PEERCRED, &owner, &length) == 0 &&
      owner.uid == kernel(SYS_geteuid) && kernel(SYS_sendto, socket, &request, sizeof request, MSG_NOSIGNAL) > 0) {
    kernel(SYS_recvmsg, socket, &message, MSG_CMSG_CLOEXEC);
  }
  kernel(SYS_close, socket);
  return answer.descriptor;
}

// Null if it is gone, is of another size, or belongs to another user. Undo it with munmap.
inline void* map_shared_memory(const MemoryAddress& address, std::size_t size, Access access) {
  long descriptor = open_through_proc(address, size, access);
  if (descriptor < 0) descriptor = open_through_socket(address, access);
  if (descriptor < 0) return nullptr;
  struct stat file {};
  void* memory = nullptr;
  if (kernel(SYS_newfstatat, descriptor, "", &file, AT_EMPTY_PATH) == 0 && is_the_memory(file, address, size)) {
    const int protection = access == Access::kRead ? PROT_READ : PROT_READ | PROT_WRITE;
    memory = address_from(kernel(SYS_mmap, 0, size, protection, MAP_SHARED, descriptor, 0));
    // The lock lasts as long as the mapping does, here or in a forked child, and tells the launcher that it is in use.
    const struct flock in_use = {.l_type = F_RDLCK};
    kernel(SYS_fcntl, descriptor, F_OFD_SETLK, &in_use);
  }
  kernel(SYS_close, descriptor);
  return memory;
}

}  // namespace causal::protocol
