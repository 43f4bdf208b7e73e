#include "sampling/process.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/shm.h>

#include <cstdlib>

#include "sampling/kernel.h"
#include "sampling/modules.h"
#include "sampling/signal.h"
#include "sampling/thread.h"

namespace causal::runtime {
namespace {

// If the user's signal queue is full, the kernel sends a perf event's signal as SIGIO, which kills.
constexpr rlim_t kLeastSignalQueue = 1024;

template <class Segment>
Segment* attach(unsigned long id, int flags) {
  shmid_ds status{};
  if (kernel(SYS_shmctl, id, IPC_STAT, &status) != 0 || status.shm_segsz != sizeof(Segment)) return nullptr;
  return static_cast<Segment*>(address_from(kernel(SYS_shmat, id, nullptr, flags)));
}

bool attach_segments() {
  char* text = std::getenv(session::kVariable);
  if (text == nullptr) return false;
  std::uint64_t numbers[3] = {};
  for (std::uint64_t& number : numbers) {
    for (; *text >= '0' && *text <= '9'; ++text) number = number * 10 + (*text - '0');
    if (*text == ':') ++text;
  }
  const auto* orders = attach<const session::Orders>(numbers[0], SHM_RDONLY);
  if (orders == nullptr) return false;
  if (orders->version == session::kVersion && orders->token == numbers[2] && !orders->finished.get()) {
    process.orders = orders;
    process.ledger = attach<session::Ledger>(numbers[1], 0);
  }
  if (process.ledger == nullptr) kernel(SYS_shmdt, orders);
  return process.ledger != nullptr;
}

void enrol() {
  session::Ledger& ledger = *process.ledger;
  const std::uint32_t number = ledger.health.processes.add(1) - 1;
  ledger.process_ids[number % session::Ledger::kRecentProcesses].set(static_cast<int>(kernel(SYS_getpid)));
  process.perf_threads.set(0);
}

void read_limits() {
  timespec tick{};
  kernel(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
  process.tick = std::max<Duration>(to_duration(tick), 1ms);
  rlimit queue{};
  kernel(SYS_prlimit64, 0, RLIMIT_SIGPENDING, nullptr, &queue);
  process.timers_left.set(static_cast<long>(std::min<rlim_t>(queue.rlim_cur / 2, 1 << 30)));
  process.may_use_perf.set(process.orders->period.get() > 0ns && queue.rlim_cur >= kLeastSignalQueue &&
                           kernel(SYS_prctl, PR_GET_SECCOMP) == process.orders->seccomp_mode);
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
  if (libc_clock_gettime == nullptr || !attach_segments()) return false;
  process.ledger->health.programs_joined.add(1);
  enrol();
  read_limits();
  if (process.orders->breakpoint_count.get() > 0) register_loaded_modules();
  claim_signal();
  pthread_atfork(prepare_thread_for_fork, nullptr, join_as_forked_child);
  start_first_thread();
  return true;
}

}  // namespace causal::runtime
