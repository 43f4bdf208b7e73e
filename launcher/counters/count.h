// From the kernel's readings to a count that can be shown.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace causal::counters {

// The kinds of core are read one after another, so their times differ a little even with no multiplexing.
inline constexpr double kWholeShare = 0.999;

// As read(2) returns it. The times are nanoseconds.
struct Reading {
  std::uint64_t value = 0;
  std::uint64_t enabled = 0;
  std::uint64_t running = 0;

  Reading operator-(const Reading& earlier) const {
    return {value - earlier.value, enabled - earlier.enabled, running - earlier.running};
  }
};

struct Count {
  std::optional<double> value;
  std::optional<double> running;  // The share of the time that it was counting; none if the target never ran.
  bool scaled = false;            // The value is an estimate from that share.
  std::string reason;             // Why there is no value.

  static Count unavailable(std::string why) { return {.reason = std::move(why)}; }
};

// One event in one place, from each kind of core. Time on another kind looks like multiplexing, and is not.
Reading across_core_kinds(std::span<const Reading> readings);

// The sum over places, each scaled by its own share. A `partial` event is never scaled: the time that it missed
// may have been spent on cores that lack it.
Count estimate(std::span<const Reading> places, bool partial);

}  // namespace causal::counters
