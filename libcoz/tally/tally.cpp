// Counts progress points, and does nothing else to the program.
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "include/coz.h"
#include "protocol/seccomp.h"
#include "protocol/shared_memory.h"
#include "tally/sheet.h"

namespace causal::tally {
namespace {

Sheet* attached_sheet = nullptr;
thread_local std::uint32_t thread_number = 0;

// Called at load, before the program can clear its environment, and by any constructor that runs earlier.
Sheet* sheet() {
  if (Sheet* const known = __atomic_load_n(&attached_sheet, __ATOMIC_ACQUIRE)) return known;
  const char* address = std::getenv(kAddressVariable);
  if (address == nullptr) return nullptr;
  void* const memory =
      protocol::map_shared_memory(protocol::take_address(address), sizeof(Sheet), protocol::Access::kReadWrite);
  if (memory == nullptr) return nullptr;
  __atomic_store_n(&attached_sheet, static_cast<Sheet*>(memory), __ATOMIC_RELEASE);
  return static_cast<Sheet*>(memory);
}

void await_breakpoints(const Sheet& shared) {
  if (shared.socket_name[0] == '\0' || protocol::seccomp_filters() != shared.seccomp_filters) return;
  sockaddr_un name{.sun_family = AF_UNIX};
  std::memcpy(name.sun_path + 1, shared.socket_name, sizeof shared.socket_name);
  const long socket = kernel(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  if (socket < 0) return;
  const timeval patience{.tv_sec = 60};  // The launcher may have much debug information to read, or be stopped.
  for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO})
    kernel(SYS_setsockopt, socket, SOL_SOCKET, option, &patience, sizeof patience);
  char nothing = 0;
  if (kernel(SYS_connect, socket, &name, sizeof name) == 0) kernel(SYS_read, socket, &nothing, 1);
  kernel(SYS_close, socket);
}

__attribute__((constructor)) void attach() {
  if (const Sheet* shared = sheet()) await_breakpoints(*shared);
}

Point* find_or_add(int kind, const char* name) {
  Sheet* const shared = sheet();
  if (shared == nullptr || name == nullptr) return nullptr;
  constexpr std::size_t kLongest = sizeof(Point::name) - 1;
  const std::size_t length = std::strlen(name);
  if (length > kLongest) name += length - kLongest;  // A path's end says more than its start.
  const std::uint32_t known = __atomic_load_n(&shared->claimed, __ATOMIC_RELAXED);
  for (std::uint32_t i = 0; i < known && i < kMostPoints; ++i) {
    Point& point = shared->points[i];
    if (__atomic_load_n(&point.kind, __ATOMIC_ACQUIRE) == kind && std::strcmp(point.name, name) == 0) return &point;
  }
  const std::uint32_t index = __atomic_fetch_add(&shared->claimed, 1, __ATOMIC_RELAXED);
  if (index >= kMostPoints) return nullptr;
  Point& point = shared->points[index];
  std::memcpy(point.name, name, std::strlen(name) + 1);
  __atomic_store_n(&point.kind, kind, __ATOMIC_RELEASE);
  return &point;
}

void visit(Point& point) {
  if (thread_number == 0) thread_number = __atomic_add_fetch(&sheet()->threads, 1, __ATOMIC_RELAXED);
  Stripe& stripe = point.stripes[thread_number % kStripes];
  if (point.kind != COZ_COUNTER_TYPE_THROUGHPUT) {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    __atomic_add_fetch(&stripe.time_sum, now.tv_sec * 1'000'000'000 + now.tv_nsec, __ATOMIC_RELAXED);
  }
  __atomic_add_fetch(&stripe.visits, 1, __ATOMIC_RELAXED);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {
void* _coz_get_counter(int kind, const char* name) { return find_or_add(kind, name); }
void* _causal_get_point(int kind, const char* name) { return find_or_add(kind, name); }
void _causal_visit(void* point, std::uintptr_t /*id*/, void* /*site*/) { visit(*static_cast<Point*>(point)); }
}
#pragma GCC visibility pop

}  // namespace causal::tally
