#include "runtime/sampling/process.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/resource.h>

#include <cstdlib>

#include "loader/objects.h"
#include "protocol/seccomp.h"
#include "protocol/shared_memory.h"
#include "runtime/sampling/channels.h"
#include "runtime/sampling/kernel.h"
#include "runtime/sampling/modules.h"
#include "runtime/sampling/service.h"
#include "runtime/sampling/signal.h"
#include "runtime/sampling/thread.h"

namespace causal::runtime {
namespace {

// If the user's signal queue is full, the kernel sends a perf event's signal as SIGIO, which kills.
constexpr rlim_t kLeastSignalQueue = 1024;

bool map_session() {
  using protocol::Access;
  const char* text = std::getenv(protocol::kVariable);
  if (text == nullptr) return false;
  const auto* orders = static_cast<const protocol::Orders*>(
      map_shared_memory(protocol::take_address(text), sizeof(protocol::Orders), Access::kRead));
  if (orders == nullptr) return false;
  if (orders->version == protocol::kVersion && !orders->finished.get()) {
    process.orders = orders;
    process.ledger = static_cast<protocol::Ledger*>(
        map_shared_memory(protocol::take_address(text), sizeof(protocol::Ledger), Access::kReadWrite));
  }
  if (process.ledger == nullptr) kernel(SYS_munmap, orders, sizeof *orders);
  return process.ledger != nullptr;
}

void enrol() {
  protocol::Ledger& ledger = *process.ledger;
  const std::uint32_t number = ledger.processes.add(1) - 1;
  process.id = static_cast<int>(kernel(SYS_getpid));
  ledger.process_ids[number % protocol::Ledger::kRecentProcesses].set(process.id);
  process.perf_threads.set(0);
}

void read_limits() {
  timespec tick{};
  kernel(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
  process.tick = std::max<Duration>(to_duration(tick), 1ms);
  rlimit queue{};
  kernel(SYS_prlimit64, 0, RLIMIT_SIGPENDING, nullptr, &queue);
  process.timers_left.set(static_cast<long>(std::min<rlim_t>(queue.rlim_cur / 2, 1 << 30)));
  process.has_room_for_signals = queue.rlim_cur >= kLeastSignalQueue;
  process.seccomp_filters = protocol::seccomp_filters();
}

void join_as_forked_child() {
  if (process.sandboxed.get()) return;
  enrol();
  restart_thread_after_fork();
}

[[gnu::constructor]] void join_at_load() { join_run(); }

}  // namespace

bool join_run() {
  static constinit std::atomic<bool> tried{false};
  if (tried.load(std::memory_order_relaxed) || tried.exchange(true)) return process.ledger != nullptr;
  // Asking for a version passes over interposers, such as those that fake the time.
  libc_clock_gettime = reinterpret_cast<ClockReader>(dlvsym(RTLD_NEXT, "clock_gettime", "GLIBC_2.17"));
  if (libc_clock_gettime == nullptr || !(map_session() || join_service())) return false;
  process.ledger->health.programs_joined.add(1);
  enrol();
  read_limits();
  enrol_standard_pipes();
  if (process.orders->breakpoint_count.get() > 0) register_loaded_modules();
  loader::last_initial_object();  // Its first call is not signal-safe.
  claim_signal();
  pthread_atfork(prepare_thread_for_fork, nullptr, join_as_forked_child);
  start_first_thread();
  return true;
}

}  // namespace causal::runtime
