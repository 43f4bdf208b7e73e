// How each kind of wrapped call is accounted for. The rows of table.cpp name these.
#pragma once

#include <pthread.h>

#include <cerrno>
#include <cstdio>

#include "runtime/hooks/next.h"
#include "runtime/sampling/call.h"
#include "runtime/sampling/channels.h"

namespace causal::runtime::rule {

// Accounts for `next(arguments)`. `ended_by(result, call)` is asked only if the call blocked.
template <class EndedBy>
long around(Next& next, const Arguments& arguments, const Caller& caller, EndedBy ended_by,
            Call::Expect expect = Call::Expect::kAnything) {
  const Call call(caller, expect);
  if (!call) return next(arguments);
  const long result = next(arguments);
  const bool was_interrupted = static_cast<int>(result) == -1 && errno == EINTR;
  if (std::optional<EndedCall> ended = call.end()) {
    const bool needs_cause = ended->blocked() && !(was_interrupted && was_signalled_by_run(ended->began()));
    ended->finish(needs_cause ? ended_by(result, *ended) : protocol::WaitClass::kNone);
  }
  return result;
}

// ---- Threads waiting for one another ----

// It can end only by another thread's doing, or else as the named kind of timeout.
long wait(Next& next, const Arguments& arguments, const Caller& caller);
long pthread_timed_wait(Next& next, const Arguments& arguments, const Caller& caller);
long c11_timed_wait(Next& next, const Arguments& arguments, const Caller& caller);
long errno_timed_wait(Next& next, const Arguments& arguments, const Caller& caller);
long signal_wait(Next& next, const Arguments& arguments, const Caller& caller);
long send_signal(Next& next, const Arguments& arguments, const Caller& caller);
long spin(Next& next, const Arguments& arguments, const Caller& caller);
long frequent_wait(Next& next, const Arguments& arguments, const Caller& caller, Frequent kind);

// Whether the call can be made with no accounting at all. If it blocks after all, the switch log tells.
[[gnu::always_inline]] inline bool may_skip(Frequent kind) {
  return !is_sampling() || this_thread == nullptr || is_skipping(*this_thread, kind);
}

// The word that glibc's mutex begins with: 0 when free, 2 or negative when others wait.
inline int mutex_state(const Arguments& arguments) { return __atomic_load_n(arguments.get<int*>(0), __ATOMIC_RELAXED); }

inline bool mutex_is_free(const Arguments& arguments) {
  return may_skip(Frequent::kContentions) || (may_skip(Frequent::kLocks) && mutex_state(arguments) == 0);
}
inline bool mutex_has_no_waiter(const Arguments& arguments) {
  return may_skip(Frequent::kContentions) ||
         (may_skip(Frequent::kLocks) && mutex_state(arguments) != 2 && mutex_state(arguments) >= 0);
}
inline bool locks_are_frequent(const Arguments&) { return may_skip(Frequent::kLocks); }
inline bool wakes_are_frequent(const Arguments&) { return may_skip(Frequent::kWakes); }
inline bool is_unsampled(const Arguments&) { return !is_sampling(); }
inline bool never(const Arguments&) { return false; }

inline long lock(Next& next, const Arguments& arguments, const Caller& caller) {
  return frequent_wait(next, arguments, caller, Frequent::kLocks);
}
inline long wake(Next& next, const Arguments& arguments, const Caller& caller) {
  return frequent_wait(next, arguments, caller, Frequent::kWakes);
}
long spin_lock(Next& next, const Arguments& arguments, const Caller& caller);

long condition_timed_wait(Next& next, const Arguments& arguments, const Caller& caller);
long condition_clock_wait(Next& next, const Arguments& arguments, const Caller& caller);
long c11_condition_timed_wait(Next& next, const Arguments& arguments, const Caller& caller);
long condition_signal(Next& next, const Arguments& arguments, const Caller& caller);
long condition_broadcast(Next& next, const Arguments& arguments, const Caller& caller);

// ---- Timers ----

long sleep(Next& next, const Arguments& arguments, const Caller& caller);
long usleep(Next& next, const Arguments& arguments, const Caller& caller);
long nanosleep(Next& next, const Arguments& arguments, const Caller& caller);
long clock_nanosleep(Next& next, const Arguments& arguments, const Caller& caller);

// ---- Descriptors ----

long transfer_on(int descriptor, Next& next, const Arguments& arguments, const Caller& caller);

template <int kIndex>
long transfer(Next& next, const Arguments& arguments, const Caller& caller) {
  return transfer_on(arguments.get<int>(kIndex), next, arguments, caller);
}

// stdio calls the kernel directly, so its own calls are wrapped. One that its buffer will serve needs no accounting.
inline bool buffer_holds(const FILE* file, std::size_t size) {
  return file != nullptr &&
         (file->_fileno < 0 || static_cast<std::size_t>(file->_IO_read_end - file->_IO_read_ptr) >= size);
}
template <int kIndex>
bool line_is_buffered(const Arguments& arguments) {
  constexpr std::size_t kLongLine = 256;
  return !is_sampling() || buffer_holds(arguments.get<FILE*>(kIndex), kLongLine);
}
template <int kIndex>
bool read_is_buffered(const Arguments& arguments) {
  return !is_sampling() || buffer_holds(arguments.get<FILE*>(kIndex), arguments.get<std::size_t>(kIndex - 2) *
                                                                          arguments.get<std::size_t>(kIndex - 1));
}
inline bool write_is_buffered(const Arguments& arguments) {
  if (!is_sampling()) return true;
  const FILE* file = arguments.get<FILE*>(3);
  return file != nullptr && file->_IO_write_end - file->_IO_write_ptr >
                                static_cast<long>(arguments.get<std::size_t>(1) * arguments.get<std::size_t>(2));
}

template <int kIndex>
long stream(Next& next, const Arguments& arguments, const Caller& caller) {
  const FILE* file = arguments.get<FILE*>(kIndex);
  return file != nullptr ? transfer_on(file->_fileno, next, arguments, caller) : next(arguments);
}

long device(Next& next, const Arguments& arguments, const Caller& caller);
long poll(Next& next, const Arguments& arguments, const Caller& caller);
long select(Next& next, const Arguments& arguments, const Caller& caller);
long epoll_wait(Next& next, const Arguments& arguments, const Caller& caller);
long epoll_ctl(Next& next, const Arguments& arguments, const Caller& caller);
long close(Next& next, const Arguments& arguments, const Caller& caller);
long close_range(Next& next, const Arguments& arguments, const Caller& caller);
long closefrom(Next& next, const Arguments& arguments, const Caller& caller);
long dup2(Next& next, const Arguments& arguments, const Caller& caller);
long bind(Next& next, const Arguments& arguments, const Caller& caller);
long connect(Next& next, const Arguments& arguments, const Caller& caller);
long sendto(Next& next, const Arguments& arguments, const Caller& caller);
long socketpair(Next& next, const Arguments& arguments, const Caller& caller);

// ---- The process ----

long exec(Next& next, const Arguments& arguments, const Caller& caller);
long exit(Next& next, const Arguments& arguments, const Caller& caller);
long spawn(Next& next, const Arguments& arguments, const Caller& caller);
long shell_command(Next& next, const Arguments& arguments, const Caller& caller);
long starts_libc_thread(Next& next, const Arguments& arguments, const Caller& caller);
long notifies_by_thread(Next& next, const Arguments& arguments, const Caller& caller);
long dlclose(Next& next, const Arguments& arguments, const Caller& caller);
long prctl(Next& next, const Arguments& arguments, const Caller& caller);
void enter_sandbox();

// ---- Signals ----

long sigaction(Next& next, const Arguments& arguments, const Caller& caller);
long sigaltstack(Next& next, const Arguments& arguments, const Caller& caller);
long signal(Next& next, const Arguments& arguments, const Caller& caller);
long fortified_jump(Next& next, const Arguments& arguments, const Caller& caller);

}  // namespace causal::runtime::rule
