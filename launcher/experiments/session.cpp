#include "experiments/session.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "session/seccomp.h"

namespace causal::experiments {
namespace {

// Long enough for the launcher to read a large unit of debug information between two calls.
constexpr Duration kAliveFor = 1s;

bool is_sound(const session::Sample& sample) {
  return sample.depth <= session::Sample::kMostFrames && sample.weight > 0ns && sample.weight < 1h &&
         sample.age >= 0ns && sample.wait <= session::WaitClass::kTimeout;
}

}  // namespace

Session::Session(Duration period, bool whole_stacks) {
  session::Orders& shared = orders();
  shared.version = session::kVersion;
  shared.launcher = getpid();
  shared.period.set(period);
  shared.shortest_period = period;
  shared.seccomp_filters = session::seccomp_filters();
  shared.has_cpu_quota = quota_.exists();
  shared.ticks_interrupt = period > 0ns && process::cpu_timers_interrupt_calls();
  shared.whole_stacks = whole_stacks;
  setting_ = fmt::format("{}={}:{}", session::kVariable, orders_.address_text(), ledger_.address_text());
  publish(new_terms(0), {});
}

Session::~Session() {
  orders().valid_until.set({});
  orders().finished.set(true);
}

std::string Session::setting() const { return setting_; }

delay::Terms Session::new_terms(double speedup) {
  return {delay::SliceId{++slices_}, speedup, now(), ledger().clock.stopped()};
}

void Session::publish(const delay::Terms& terms, const Aim& aim) {
  session::Orders& shared = orders();
  const std::uint32_t edition = shared.edition.load() + 1;
  session::Slice& slice = shared.slices[edition % session::Orders::kSlices];
  slice.terms = terms;
  slice.wait = aim.wait;
  slice.with_callees = aim.with_callees;
  slice.range_count = std::min(aim.ranges.size(), session::Slice::kMostRanges);
  std::copy_n(aim.ranges.begin(), slice.range_count, slice.ranges);
  keep_alive(now());
  shared.edition.store(edition, std::memory_order_release);
}

void Session::keep_alive(Instant time) { orders().valid_until.set(time + kAliveFor); }

std::vector<session::Sample>& Session::take_samples() {
  using Queue = session::SampleQueue;
  Queue& queue = ledger().samples;
  const std::uint64_t written = queue.written.get();
  if (written - samples_read_ > Queue::kSize) {
    if (written > samples_read_) lost_samples_ += written - samples_read_ - Queue::kSize;
    samples_read_ = written - std::min(written, Queue::kSize);
  }
  samples_.clear();
  while (samples_read_ != written) {
    const std::uint64_t number = samples_read_ + 1;
    const Queue::Slot& slot = queue.slots[number % Queue::kSize];
    if (slot.number.load(std::memory_order_acquire) == number) {
      samples_.push_back(slot.sample);
      std::atomic_thread_fence(std::memory_order_acquire);
      if (slot.number.load(std::memory_order_relaxed) != number || !is_sound(samples_.back())) samples_.pop_back();
    } else if (number > samples_written_before_) {
      break;  // Its writer gets until the next call; after that it is taken to be dead.
    }
    samples_read_ = number;
  }
  samples_written_before_ = written;
  return samples_;
}

std::optional<ModuleFile> Session::module(session::ModuleId id) {
  if (id >= session::kUnknownModule) return std::nullopt;
  const session::Module& entry = ledger().modules.all[static_cast<std::size_t>(id)];
  if (entry.named.load(std::memory_order_acquire) == 0) return std::nullopt;
  return ModuleFile{{entry.path, strnlen(entry.path, sizeof entry.path)}, entry.is_executable != 0};
}

session::ModuleId Session::enter_module(const std::string& path, bool is_executable) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0) return session::kUnknownModule;
  const std::uint64_t identity =
      session::file_identity(file.st_dev, file.st_ino, file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
  return ledger().modules.find_or_add(identity, path.c_str(), is_executable);
}

std::vector<int> Session::live_processes() {
  constexpr std::uint32_t kRecent = session::Ledger::kRecentProcesses;
  const std::uint32_t count = ledger().health.processes.get();
  for (std::uint32_t n = count - std::min(count - processes_read_, kRecent); n != count; ++n) {
    processes_.push_back(ledger().process_ids[n % kRecent].get());
  }
  processes_read_ = count;
  std::sort(processes_.begin(), processes_.end());
  processes_.erase(std::unique(processes_.begin(), processes_.end()), processes_.end());
  // Ids are reused, and the program may have written any number here.
  std::erase_if(processes_, [&](int id) { return id <= 0 || id == getpid() || !ledger_.is_mapped_by(id); });
  return processes_;
}

}  // namespace causal::experiments
