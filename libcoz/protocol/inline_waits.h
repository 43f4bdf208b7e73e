// The system calls whose waits are followed where no wrapper sees them; sampling/inline_waits.h tells how.
#pragma once

#include <sys/syscall.h>

#include <cstdint>

namespace causal::protocol {

enum class InlineWait : std::uint8_t { kNone, kSleep, kCompletion, kDevice, kTransfer, kMultiplex };

// A futex is not among them: it is taken to be a wait for another thread, which needs no place.
constexpr InlineWait inline_wait_of(long number) {
  switch (number) {
    case SYS_nanosleep:
    case SYS_clock_nanosleep: return InlineWait::kSleep;
    case SYS_io_uring_enter:
    case SYS_io_getevents:
    case SYS_io_pgetevents: return InlineWait::kCompletion;
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_pread64:
    case SYS_pwrite64: return InlineWait::kDevice;
    case SYS_read:
    case SYS_readv:
    case SYS_write:
    case SYS_writev:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_sendto:
    case SYS_sendmsg: return InlineWait::kTransfer;
#ifdef SYS_poll
    case SYS_poll:
    case SYS_select:
    case SYS_epoll_wait:
#endif
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_epoll_pwait: return InlineWait::kMultiplex;
    default: return InlineWait::kNone;
  }
}

struct alignas(8) ThreadName {
  int process = 0;
  int thread = 0;
};

// Where one process was found waiting.
struct WaitSite {
  int process;
  int number;             // Of the system call.
  std::uint64_t address;  // Of the instruction after it, in that process.
};

}  // namespace causal::protocol
