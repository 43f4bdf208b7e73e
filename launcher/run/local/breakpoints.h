// Progress points that need no change to the source: hardware breakpoints, which each thread arms on itself.
// The same registers watch the counters of Coz's header, which does not announce when a request begins or ends.
#pragma once

#include "run/local/binaries.h"
#include "run/meter.h"
#include "run/options.h"
#include "run/session.h"

namespace causal::run {

// Each address at which a visit to the place begins, in one binary.
std::vector<symbols::FileAddress> entries_of(const Place& place, symbols::Binary& binary);

class Breakpoints {
 public:
  explicit Breakpoints(Session& session) : session_(session) {}

  // The first call measures their cost.
  bool is_available();
  // Throws Error if they are not.
  void require();

  // Returns the point's index. Throws Error if the machine has no breakpoints, or too few.
  std::size_t count_visits(const std::string& name, const std::vector<protocol::CodeAddress>& addresses,
                           protocol::CounterKind counter = protocol::CounterKind::kThroughput);
  void stop_counting(std::size_t point, protocol::CounterKind counter = protocol::CounterKind::kThroughput);
  std::size_t free_registers() const { return protocol::kMostBreakpoints - set_.size(); }

  // Watches each silent latency point for which two registers are free.
  void watch_silent_latencies(const Meter& meter);
  // Those that are timed only to the nearest sample.
  const std::vector<std::string>& unwatched() const { return unwatched_; }

  // The real time that the traps have taken, over all threads.
  Duration time_lost(const Meter& meter) const;
  Duration cost() const { return cost_.value_or(0ns); }

 private:
  void publish();

  Session& session_;
  std::vector<protocol::Breakpoint> set_;
  std::optional<Duration> cost_;
  bool has_tried_ = false;
  std::set<std::size_t> considered_;
  std::vector<std::string> unwatched_;
};

}  // namespace causal::run
