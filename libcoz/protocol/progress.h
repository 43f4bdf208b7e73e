// Progress points in shared memory. Any thread of any process may call any method; none waits for another.
#pragma once

#include <cstddef>

#include "delay/rates.h"

namespace causal::protocol {

// Not `bool`, for which a scribbled value would be undefined behaviour in the launcher.
using Flag = std::uint8_t;

// The values of Coz's interface.
enum class CounterKind : int { kThroughput = 1, kBegin = 2, kEnd = 3 };

// Begins as Coz's counter does: programs built with its header increment `count` themselves.
struct alignas(64) Counter {
  Relaxed<std::uint64_t> count;
  std::uint64_t backoff;
};

// The state of the run at one visit. Experiments are measured from stamp to stamp.
struct Stamp {
  std::uint64_t visits = 0;
  Instant real;
  Instant virtual_time;
  Duration target_time{};
  std::uint64_t paced_wakes = 0;
  int thread = 0;  // The visitor, if it is known.
};

class StampLog {
 public:
  static constexpr std::uint64_t kSize = 512;

  // Keeps the first visit after each gap, which unlike the last before it does not favour long rounds.
  bool wants(Instant now, std::uint64_t visits) const {
    return visits > last_visits_.get() && now - last_time_.get() >= 200us;
  }

  void add(const Stamp& stamp) {
    last_time_.set(stamp.real);
    last_visits_.set(stamp.visits);
    const std::uint64_t number = written_.add(1);
    Slot& slot = slots_[number % kSize];
    slot.number.store(0, std::memory_order_relaxed);
    std::atomic_thread_fence(std::memory_order_release);
    slot.stamp = stamp;
    slot.number.store(number, std::memory_order_release);
  }

  // Stamps are numbered from 1 to this.
  std::uint64_t written() const { return written_.get(); }

  // False if it is overwritten or unfinished.
  bool read(std::uint64_t number, Stamp& stamp) const {
    const Slot& slot = slots_[number % kSize];
    if (slot.number.load(std::memory_order_acquire) != number) return false;
    stamp = slot.stamp;
    std::atomic_thread_fence(std::memory_order_acquire);
    return slot.number.load(std::memory_order_relaxed) == number;
  }

 private:
  struct Slot {
    std::atomic<std::uint64_t> number;
    Stamp stamp;
  };

  Slot slots_[kSize];
  Relaxed<std::uint64_t> written_, last_visits_;
  Relaxed<Instant> last_time_;
};

// Requests in flight, and the latencies of those that have ended.
class Requests {
 public:
  // 32 buckets to each doubling, up to about 18 minutes.
  static constexpr std::size_t kBuckets = 36 * 32;
  static constexpr std::uint64_t kMostInFlight = 8192;

  // Names an open request. Zero names none.
  enum class Ticket : std::uint64_t {};

  static std::size_t bucket_of(Duration latency) {
    const auto value = static_cast<std::uint64_t>(latency.count());
    const int shift = std::max(static_cast<int>(std::bit_width(value)) - 6, 0);
    return std::min<std::size_t>(shift * 32 + (value >> shift), kBuckets - 1);
  }

  static Duration middle_of(std::size_t bucket) {
    const std::size_t shift = bucket < 64 ? 0 : bucket / 32 - 1;
    return Duration(((bucket - shift * 32) << shift) + (std::size_t{1} << shift) / 2);
  }

  // `id` is the program's own name for the request, or zero.
  Ticket begin(Instant virtual_time, std::uint64_t id) {
    const std::uint64_t number = begun_.add(1);
    const std::uint64_t key = id != 0 ? key_of(id) : number;
    for (std::uint64_t probe = 0; probe < (id != 0 ? kProbes : 1); ++probe) {
      Open& open = open_[(key + probe) % kMostInFlight];
      std::uint64_t seen = open.key.load(std::memory_order_relaxed);
      // A request that never ended gives way in the end.
      const bool may_take = seen == 0 || seen == key || id == 0 || probe == kProbes - 1;
      if (!may_take || !open.key.compare_exchange_strong(seen, kClaimed)) continue;
      open.began.set(virtual_time);
      open.key.store(key, std::memory_order_release);
      break;
    }
    return Ticket{key};
  }

  // Ends the request of that id; else the one of `own`, if it is still open; else the oldest.
  void end(Instant virtual_time, std::uint64_t id, Ticket own) {
    if (id != 0) {
      for (std::uint64_t probe = 0; probe < kProbes; ++probe) {
        if (close(key_of(id), probe, virtual_time)) return;
      }
    } else {
      if (own != Ticket{} && close(static_cast<std::uint64_t>(own), 0, virtual_time)) return;
      const std::uint64_t newest = begun_.get();
      std::uint64_t number = std::max(oldest_.get(), newest - std::min(newest, kMostInFlight));
      while (number++ < newest) {
        if (!close(number, 0, virtual_time)) continue;
        oldest_.set(number);
        if (is_open_after(number, newest)) guessed.add(1);
        return;
      }
    }
    unmatched.add(1);
  }

  // For when some of their ends may have gone unseen.
  void forget_open() { oldest_.set(begun_.get()); }

  Relaxed<std::uint64_t> unmatched;  // Ends for which no beginning was found.
  Relaxed<std::uint64_t> guessed;    // Ends that were given the oldest of several beginnings.
  Relaxed<Duration> total;
  Relaxed<std::uint32_t> histogram[kBuckets];

 private:
  static constexpr std::uint64_t kProbes = 16;
  static constexpr std::uint64_t kClaimed = ~std::uint64_t{0};

  struct Open {
    std::atomic<std::uint64_t> key;
    Relaxed<Instant> began;
  };

  static std::uint64_t key_of(std::uint64_t id) { return delay::mix(id, 1) >> 2 | std::uint64_t{1} << 62; }

  bool is_open_after(std::uint64_t number, std::uint64_t newest) const {
    while (number++ < newest) {
      if (open_[number % kMostInFlight].key.load(std::memory_order_relaxed) == number) return true;
    }
    return false;
  }

  bool close(std::uint64_t key, std::uint64_t probe, Instant virtual_time) {
    Open& open = open_[(key + probe) % kMostInFlight];
    if (open.key.load(std::memory_order_acquire) != key) return false;
    const Duration latency = std::max(virtual_time - open.began.get(), 0ns);
    if (!open.key.compare_exchange_strong(key, 0)) return false;
    total.add(latency);
    histogram[bucket_of(latency)].add(1);
    return true;
  }

  Relaxed<std::uint64_t> begun_, oldest_;
  Open open_[kMostInFlight];
};

struct Point {
  static constexpr std::size_t kNameSize = 512;

  Counter visits;  // Of a latency point, the ends.
  Counter begins;
  std::atomic<Flag> named;  // `name` and `is_latency` may be read.
  Flag is_latency;
  Relaxed<Flag> silent;        // Some code increments the counters without telling the runtime.
  Relaxed<Flag> is_launchers;  // A launcher made it for a breakpoint, and it ends with that one's session.
  char name[kNameSize];
  StampLog stamps;
  Requests requests;

  // For a silent latency point: takes every begin and end since the last call to have happened now.
  void notice_requests(Instant virtual_time) {
    const std::uint64_t ended = visits.count.get();  // Read first, so that no end precedes its beginning.
    for (std::uint64_t n = unnoticed(noticed_begins, begins.count.get()); n > 0; --n) requests.begin(virtual_time, 0);
    for (std::uint64_t n = unnoticed(noticed_ends, ended); n > 0; --n) requests.end(virtual_time, 0, {});
  }

  static std::uint64_t unnoticed(Relaxed<std::uint64_t>& noticed, std::uint64_t count) {
    std::uint64_t seen = noticed.get();
    return seen < count && noticed.replace(seen, count) ? std::min(count - seen, Requests::kMostInFlight) : 0;
  }

  Relaxed<std::uint64_t> noticed_begins, noticed_ends;
};

struct Points {
  static constexpr std::size_t kCapacity = 256;
  static constexpr std::uint64_t kVacant = 2;  // The identity of a place that an earlier launcher has used.

  Relaxed<std::uint64_t> identities[kCapacity];  // Taken in order, so the first zero ends the list.
  Relaxed<std::uint32_t> silent_end;             // No point from here on is silent.
  Relaxed<std::uint32_t> refused;
  Point all[kCapacity];

  // Null if there is no room. A name that is too long keeps its end, where a file's name and line are.
  // Only the launcher takes vacant places, since two threads could not agree on one.
  Point* find_or_add(const char* name, bool is_latency, bool is_launchers = false) {
    std::uint64_t identity = is_latency ? 2 : 1;
    std::size_t length = 0;
    while (name[length] != '\0') identity = delay::mix(identity, static_cast<unsigned char>(name[length++]));
    identity |= 1;
    for (std::size_t i = 0; i < kCapacity && identities[i].get() != 0; ++i) {
      if (identities[i].get() == identity) return &all[i];
    }
    for (std::size_t i = 0; i < kCapacity; ++i) {
      std::uint64_t seen = is_launchers && identities[i].get() == kVacant ? kVacant : 0;
      if (identities[i].replace(seen, identity)) {
        const std::size_t kept = std::min(length, Point::kNameSize - 1);
        *std::copy_n(name + length - kept, kept, all[i].name) = '\0';
        all[i].is_latency = is_latency;
        all[i].is_launchers.set(is_launchers);
        all[i].named.store(true, std::memory_order_release);
        return &all[i];
      }
      if (seen == identity) return &all[i];
    }
    refused.add(1);
    return nullptr;
  }
};

}  // namespace causal::protocol
