// How a process finds the launcher, wakes it and waits for it. The launcher may be slow, stopped or dead.
#pragma once

#include <linux/futex.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstring>

#include "heap/segments.h"

namespace causal::heap::shared {

inline constexpr char kOwnPidNamespace[] = "/proc/self/ns/pid";

// 0 if it cannot be had.
inline std::uint64_t inode_of(const char* path) {
  struct stat file {};
  return kernel(SYS_newfstatat, AT_FDCWD, path, &file, 0) == 0 ? file.st_ino : 0;
}

inline void detach_session(Session* session) { munmap(session, sizeof *session); }

// `name` is a value of kSessionVariable. Null if there is no such session.
inline Session* attach_session(const char* name) {
  if (name == nullptr) return nullptr;
  auto* const found = static_cast<Session*>(
      protocol::map_shared_memory(protocol::take_address(name), sizeof(Session), protocol::Access::kReadWrite));
  if (found == nullptr || found->layout == kLayout) return found;
  detach_session(found);
  return nullptr;
}

inline std::int64_t monotonic_time() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

// Neither is a cancellation point.
inline void wake(Word& word) { syscall(SYS_futex, &word, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0); }

inline void sleep_while(Word& word, std::uint32_t value, std::int64_t nanoseconds) {
  const timespec span{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  syscall(SYS_futex, &word, FUTEX_WAIT, value, &span, nullptr, 0);
}

inline void ring(Session& session) {
  ++session.doorbell;
  wake(session.doorbell);
}

// Rings, and waits for the launcher to change `word` from `value`. False if it does not.
inline bool await_launcher(Session& session, Word& word, std::uint32_t value) {
  constexpr std::int64_t kNap = 100'000'000;
  constexpr std::int64_t kPatience = 20'000'000'000;
  ring(session);
  for (const std::int64_t start = monotonic_time(); word == value && session.closed == 0;) {
    sleep_while(word, value, kNap);
    if (word != value) break;
    if (monotonic_time() - start > kPatience || (kill(session.launcher, 0) != 0 && errno == ESRCH)) break;
  }
  return word != value;
}

// One asker at a time.
inline bool ask(Session& session, Request& request, Request::Kind kind, const char* name, std::int64_t own_time) {
  request.kind = kind;
  request.own_time = own_time;
  request.name = {};
  std::memcpy(request.name.data(), name, strnlen(name, request.name.size() - 1));
  const std::uint32_t answered = request.answered;
  request.asked = answered + 1;
  return await_launcher(session, request.answered, answered);
}

inline void answer(Request& request, std::uint32_t asked) {
  request.answered = asked;
  wake(request.answered);
}

}  // namespace causal::heap::shared
