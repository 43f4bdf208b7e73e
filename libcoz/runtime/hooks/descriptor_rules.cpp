// Calls on descriptors, whose waits may be for a thread of the run, a device, a timer or an outside peer.
#include <linux/close_range.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include <cerrno>

#include "runtime/hooks/rules.h"
#include "runtime/sampling/service.h"

namespace causal::runtime::rule {
namespace {

using protocol::WaitClass;

// Looking at more of the ready descriptors than this would cost more than it tells.
constexpr int kMostExamined = 8;

// One ready descriptor inside the run is enough to make it a wait for a peer.
class ReadySet {
 public:
  void add(int descriptor) {
    if (++count_ > kMostExamined || (count_ > 1 && wait_ == WaitClass::kNone)) return;
    wait_ = descriptor < 0 ? WaitClass::kNone : woken_by(use_channel(descriptor));
  }
  WaitClass wait() const { return wait_; }

 private:
  int count_ = 0;
  WaitClass wait_ = WaitClass::kTimeout;
};

template <class FindReady>
long multiplex(Next& next, const Arguments& arguments, const Caller& caller, FindReady find_ready) {
  return around(next, arguments, caller, [&](long result, EndedCall&) {
    ReadySet ready;
    if (static_cast<int>(result) > 0) find_ready(static_cast<int>(result), ready);
    return ready.wait();
  });
}

// The guard keeps the signal handler from unmapping the log.
bool has_switched(Thread& thread, State afterwards) {
  const Guard guard(thread, afterwards);
  return thread.events.switches().has_news();
}

// A thread that reads or writes files this fast is sampled by the scheduler's ticks, and timed only when it blocks.
long skipped_file_call(Thread& thread, Next& next, const Arguments& arguments, const Caller& caller) {
  if (!thread.is_in_program() || has_switched(thread, State::kInFileCall)) return device(next, arguments, caller);
  const long result = next(arguments);
  if (!has_switched(thread, State::kInProgram)) return result;
  if (std::optional<EndedCall> call = EndedCall::unannounced(caller)) call->finish(WaitClass::kFile);
  return result;
}

// The program may pass any pointer, and gets EFAULT. One into its own stack is safe to read before the kernel has.
bool is_on_stack(const Thread& thread, const void* address, std::size_t size) {
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  return begin >= reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) && begin >= thread.stack.low &&
         begin < thread.stack.high && size <= thread.stack.high - begin;
}

// Also while dormant, since a service makes its sockets long before a launcher comes.
bool may_enrol() { return process.ledger != nullptr && !process.sandboxed.get(); }

// The peer may wake before the call returns, so the destination is entered first where that is safe.
long send_to(int index, Next& next, const Arguments& arguments, const Caller& caller) {
  const Thread* thread = active_thread();
  const auto* address = arguments.get<const sockaddr*>(index);
  const auto length = arguments.get<socklen_t>(index + 1);
  if (process.ledger == nullptr || address == nullptr) return transfer<0>(next, arguments, caller);
  if (thread != nullptr && is_on_stack(*thread, address, length)) enrol_destination(address, length);
  const long result = transfer<0>(next, arguments, caller);
  if (static_cast<int>(result) >= 0 || errno == EINPROGRESS) enrol_destination(address, length);
  return result;
}

}  // namespace

long transfer_on(int descriptor, Next& next, const Arguments& arguments, const Caller& caller) {
  Thread* thread = active_thread();
  if (thread == nullptr) return next(arguments);
  const Channel channel = use_channel(descriptor);
  if (channel.kind != Channel::Kind::kFile) {
    if (!thread->talks_outside) thread->talks_outside = brings_outside_load(channel);
    return around(next, arguments, caller, [&](long result, EndedCall&) {
      const bool timed_out = static_cast<int>(result) == -1 && errno == EAGAIN;
      return timed_out ? WaitClass::kTimeout : woken_by(channel);
    });
  }
  if (is_skipping(*thread, Frequent::kFiles)) return skipped_file_call(*thread, next, arguments, caller);
  count_frequent(*thread, Frequent::kFiles);
  return device(next, arguments, caller);
}

long device(Next& next, const Arguments& arguments, const Caller& caller) {
  const Call call(caller, Call::Expect::kOutsideWait);
  const long result = next(arguments);
  if (std::optional<EndedCall> ended = call.end()) ended->finish(WaitClass::kFile);
  return result;
}

long poll(Next& next, const Arguments& arguments, const Caller& caller) {
  return multiplex(next, arguments, caller, [&](int, ReadySet& ready) {
    const pollfd* entries = arguments.get<pollfd*>(0);
    for (nfds_t i = 0; i < arguments.get<unsigned>(1); ++i) {
      if (entries[i].revents != 0) ready.add(entries[i].fd);
    }
  });
}

long select(Next& next, const Arguments& arguments, const Caller& caller) {
  return multiplex(next, arguments, caller, [&](int count, ReadySet& ready) {
    constexpr int kBits = 64;
    // The kernel reads no further than its own table, so stop at the last that it reported.
    for (int descriptor = 0; count > 0 && descriptor < arguments.get<int>(0); ++descriptor) {
      for (const int index : {1, 2, 3}) {
        const auto* words = arguments.get<const std::uint64_t*>(index);
        if (words == nullptr || (words[descriptor / kBits] >> descriptor % kBits & 1) == 0) continue;
        ready.add(descriptor);
        --count;
      }
    }
  });
}

long epoll_wait(Next& next, const Arguments& arguments, const Caller& caller) {
  return multiplex(next, arguments, caller, [&](int count, ReadySet& ready) {
    const epoll_event* events = arguments.get<epoll_event*>(1);
    for (int i = 0; i < count; ++i) ready.add(descriptor_of_epoll_data(arguments.get<int>(0), events[i].data.u64));
  });
}

long epoll_ctl(Next& next, const Arguments& arguments, const Caller&) {
  const long result = next(arguments);
  if (static_cast<int>(result) == 0 && arguments.get<int>(1) != EPOLL_CTL_DEL) {
    remember_epoll_data(arguments.get<int>(0), arguments.get<epoll_event*>(3)->data.u64, arguments.get<int>(2));
  }
  return result;
}

long close(Next& next, const Arguments& arguments, const Caller& caller) {
  if (service_descriptor_among(arguments.get<unsigned>(0), arguments.get<unsigned>(0)) >= 0) return 0;
  if (!may_skip(Frequent::kFiles)) cross(caller, Frequent::kFiles);
  const long result = next(arguments);
  forget_channel(arguments.get<int>(0));
  return result;
}

long close_range(Next& next, const Arguments& arguments, const Caller&) {
  const auto first = arguments.get<unsigned>(0);
  const auto last = arguments.get<unsigned>(1);
  const long kept = service_descriptor_among(first, last);
  if (kept < 0 || (arguments.get<unsigned>(2) & ~CLOSE_RANGE_UNSHARE) != 0) return next(arguments);
  const long result = first < kept ? next({{first, kept - 1, arguments.words[2]}}) : 0;
  return static_cast<int>(result) == 0 && kept < last ? next({{kept + 1, last, arguments.words[2]}}) : result;
}

long closefrom(Next& next, const Arguments& arguments, const Caller&) {
  const int first = std::max(arguments.get<int>(0), 0);
  const int kept = service_descriptor_among(first, ~0U);
  if (kept < 0) return next(arguments);
  for (int descriptor = first; descriptor < kept; ++descriptor) kernel(SYS_close, descriptor);
  return next({{kept + 1}});
}

long dup2(Next& next, const Arguments& arguments, const Caller&) {
  if (service_descriptor_among(arguments.get<unsigned>(1), arguments.get<unsigned>(1)) >= 0) move_service_descriptor();
  const long result = next(arguments);
  forget_channel(arguments.get<int>(1));
  return result;
}

long bind(Next& next, const Arguments& arguments, const Caller&) {
  const long result = next(arguments);
  if (static_cast<int>(result) == 0 && may_enrol()) enrol_bound_socket(arguments.get<int>(0));
  forget_channel(arguments.get<int>(0));
  return result;
}

long connect(Next& next, const Arguments& arguments, const Caller& caller) {
  const long result = send_to(1, next, arguments, caller);
  forget_channel(arguments.get<int>(0));
  return result;
}

long sendto(Next& next, const Arguments& arguments, const Caller& caller) {
  return send_to(4, next, arguments, caller);
}

long socketpair(Next& next, const Arguments& arguments, const Caller&) {
  const long result = next(arguments);
  if (static_cast<int>(result) == 0 && may_enrol()) enrol_socket_pair(arguments.get<int*>(3));
  return result;
}

}  // namespace causal::runtime::rule
