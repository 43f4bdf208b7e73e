// What the launcher and lib/causal-spawner say to each other over a stream socket. The spawner's arguments are
// descriptors: that socket, and the reading ends of the two pipes that the programs write to.
#pragma once

#include <sys/resource.h>
#include <sys/socket.h>

#include <cstdint>

namespace causal::spawner {

inline constexpr int kStreams = 3;

// It carries the program's standard streams as descriptors. `text_size` bytes of NUL-terminated strings follow:
// the path, the arguments, and the environment.
struct Request {
  std::uint32_t text_size;
  std::uint32_t arguments;
  std::uint32_t settings;
  std::uint32_t forbid_huge_pages;
};

struct Reply {
  std::int64_t start;  // Nanoseconds on the monotonic clock.
  std::int64_t end;
  rusage usage;
  int status;   // As wait4 gives it.
  int failure;  // An errno, if the program could not be started.
};

// Room for the descriptors of one request.
struct Rights {
  alignas(cmsghdr) char bytes[CMSG_SPACE(kStreams * sizeof(int))];
};

}  // namespace causal::spawner
