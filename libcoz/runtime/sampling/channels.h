// Who is at the other end of a descriptor: another thread of the run, or something that no speedup can hurry.
//
// Every process enters the ends that it uses in a shared set, and looks there for the opposite end. Signal-safe.
#pragma once

#include <sys/socket.h>

#include "protocol/layout.h"

namespace causal::runtime {

struct Channel {
  enum class Kind : std::uint8_t { kInside, kFile, kTimer, kPeriodicTimer, kPipe, kSocket, kServedSocket };

  Kind kind = Kind::kInside;
  std::uint64_t opposite_ends[2] = {};  // A pipe or a socket is inside the run if either has been entered.
};

// Whether it is a socket by which a process that is not of the run may send work.
bool brings_outside_load(const Channel& channel);
// For a wait on the channel that has just ended: kNone if it was a wait for another thread of the run.
protocol::WaitClass woken_by(const Channel& channel);
// The same for a wait for asynchronous I/O, of which it is not known what completed.
protocol::WaitClass wait_for_completion();
// Whether a signal that has just ended a wait may have come from the run itself, as SIGCHLD does.
bool was_signalled_by_run(Instant wait_began);

// Cached for a while. Also enters this end.
Channel use_channel(int descriptor);
void forget_channel(int descriptor);

void enrol_destination(const sockaddr* address, socklen_t length);
void enrol_bound_socket(int descriptor);
void enrol_socket_pair(const int* descriptors);
// stdio reads and writes by calls that cannot be wrapped.
void enrol_standard_streams();
void enrol_standard_pipes();

// epoll reports the caller's own data, not the descriptor.
void remember_epoll_data(int poller, std::uint64_t data, int descriptor);
// -1 if it is not known.
int descriptor_of_epoll_data(int poller, std::uint64_t data);

}  // namespace causal::runtime
