// The clock that all threads of a run share. Virtual time is real time less the time that the world has stood still.
#pragma once

#include <optional>

#include "delay/rates.h"

namespace causal::delay {

// A thread's forecast of what it is earning now and has not yet added to the clock, so that others keep in step with
// it between its samples. A wrong one costs real time but not truth: pauses leave every virtual time as it was.
struct Forecast {
  Site site{};
  Instant since;
  Duration age{};       // Of the stretch, at `since`.
  Duration last_age{};  // The forecast stops growing here.
  Duration paid{};      // By its thread, at `since`.
};

// Lives in shared memory, zeroed. No method waits for another thread, which may be stopped or dead.
class WorldClock {
 public:
  Duration stopped() const { return stopped_.get(); }

  // Never lowers it.
  void lift(Instant now, Duration to) {
    Duration seen = stopped_.get();
    do {
      if (seen >= to) return;
    } while (!stopped_.replace(seen, to));
    std::uint64_t next = logged_.load(std::memory_order_acquire);
    if (next != 0 && to - log_[(next - 1) % kLogSize].stopped.get() < kLogStep) return;
    log_[next % kLogSize].time.set(std::max(now, log_[(next - 1) % kLogSize].time.get()));
    log_[next % kLogSize].stopped.set(to);
    logged_.compare_exchange_strong(next, next + 1, std::memory_order_release);
  }

  // What stopped() was at a recent moment, to within kLogStep.
  Duration stopped_at(Instant time) const {
    const std::uint64_t end = logged_.load(std::memory_order_acquire);
    if (end == 0 || log_[(end - 1) % kLogSize].time.get() <= time) return stopped();
    std::uint64_t low = end > kLogSize ? end - kLogSize + 1 : 0;
    if (low == 0 && log_[0].time.get() > time) return {};
    for (std::uint64_t high = end - 1; high - low > 1;) {
      const std::uint64_t middle = low + (high - low) / 2;
      (log_[middle % kLogSize].time.get() <= time ? low : high) = middle;
    }
    return log_[low % kLogSize].stopped.get();
  }

  // There is one forecast, the latest. Only plain stores are used, for which a thread does not wait while others poll.
  // So writers may mix their fields: the ticket that is returned is their checksum, and a mixed forecast reads as none.
  std::uint64_t publish(const Forecast& forecast) {
    const std::uint64_t ticket = ticket_of(forecast);
    site_.set(forecast.site);
    since_.set(forecast.since);
    age_.set(forecast.age);
    last_age_.set(forecast.last_age);
    paid_.set(forecast.paid);
    forecast_ticket_.store(ticket, std::memory_order_release);
    return ticket;
  }

  void withdraw(std::uint64_t ticket) {
    if (forecast_ticket_.load(std::memory_order_relaxed) == ticket)
      forecast_ticket_.store(0, std::memory_order_relaxed);
  }

  std::optional<Forecast> forecast(std::uint64_t own_ticket) const {
    const std::uint64_t ticket = forecast_ticket_.load(std::memory_order_acquire);
    if (ticket == 0 || ticket == own_ticket) return std::nullopt;
    const Forecast forecast{site_.get(), since_.get(), age_.get(), last_age_.get(), paid_.get()};
    return ticket_of(forecast) == ticket ? std::optional(forecast) : std::nullopt;
  }

  // How long targets have run while being sped up, summed over threads.
  Duration target_time() const { return target_time_.get(); }
  void add_target_time(Duration time) { target_time_.add(time); }

  static constexpr Duration kLogStep = 4us;

 private:
  static constexpr std::uint64_t kLogSize = 16384;

  // Never zero.
  static std::uint64_t ticket_of(const Forecast& forecast) {
    auto sum = static_cast<std::uint64_t>(forecast.site);
    for (const Duration field : {forecast.since.time_since_epoch(), forecast.age, forecast.last_age, forecast.paid})
      sum = mix(sum, static_cast<std::uint64_t>(field.count()));
    return mix(sum, 1) | 1;
  }

  struct Entry {
    Relaxed<Instant> time;
    Relaxed<Duration> stopped;
  };

  alignas(64) Relaxed<Duration> stopped_;
  Relaxed<Duration> target_time_;
  std::atomic<std::uint64_t> logged_{};

  alignas(64) std::atomic<std::uint64_t> forecast_ticket_{};
  Relaxed<Site> site_;
  Relaxed<Instant> since_;
  Relaxed<Duration> age_, last_age_, paid_;

  alignas(64) Entry log_[kLogSize];
};

}  // namespace causal::delay
