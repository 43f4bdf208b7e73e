// Measures the progress points over one slice, from a visit after its lead-in to a visit after its end.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "profile/records.h"
#include "protocol/layout.h"

namespace causal::run {

struct Reading {
  std::size_t point = 0;
  Duration real{};
  Duration virtual_time{};
  Duration target_time{};
  std::uint64_t visits = 0;
  double cost = 0;        // Virtual nanoseconds for each visit, or the mean latency.
  double drift = 0;       // By how much the cost in the second half exceeds that in the first, relative to the whole.
  bool is_paced = false;  // Its visits kept step with a real-time schedule.
  std::optional<profile::Latency> latency;
};

class Meter {
 public:
  // Begins the names of the points with which places are tried out. Those are never measured.
  static constexpr char kTrialMark = '\1';

  struct Point {
    std::string name;
    bool is_latency = false;
    bool is_silent = false;
    bool is_breakpoint = false;
    bool is_paced = false;      // Its visits have been seen to follow a real-time schedule.
    bool is_overtaken = false;  // Enough of its requests were paired by guess to move a percentile.
    std::uint64_t visits = 0;
    Duration interval{};               // Virtual, between visits; zero until there have been two.
    Duration latency{};                // The mean in the last reading.
    Instant last_visit;                // Of those that were stamped ...
    std::uint64_t stamped_visits = 0;  // ... and the count then.

    bool is_trial() const { return name.starts_with(kTrialMark); }
  };

  // Earlier visits are none of its concern.
  explicit Meter(protocol::Ledger& ledger);

  // Takes in new points and stamps. Call it at least every 100 ms, or stamps are lost.
  void poll(Instant time);

  // Visits went unstamped for so long, until now.
  void skip_rest(Duration rest);

  std::size_t size() const { return points_.size(); }
  const Point& operator[](std::size_t index) const { return points_[index]; }
  // It has been visited lately, and so can be expected again.
  bool is_live(std::size_t index, Instant time) const;
  bool has_latency() const;
  // Of all points but trials.
  std::uint64_t visits() const;
  // How many threads have visited it lately.
  std::size_t visitors(std::size_t index) const;

  // Forgets earlier stamps. A window opens at each point's first visit from `opens` on.
  void begin_slice(Instant opens);
  const std::vector<protocol::Stamp>& stamps(std::size_t index) const { return points_[index].stamps; }
  // Requests that end from now on count.
  void open_latencies();
  // The window is complete if it closes with a visit from `closes` on.
  bool has_closed(std::size_t index, Instant closes) const;
  std::optional<Reading> read(std::size_t index, Instant closes);

 private:
  struct Tally {
    std::uint64_t begins = 0;
    Duration total{};
    std::vector<std::uint32_t> histogram;
  };

  struct Tracked : Point {
    std::uint64_t identity = 0;
    std::uint64_t earlier_visits = 0;
    std::uint64_t stamps_read = 0;
    std::optional<protocol::Stamp> last;
    std::vector<protocol::Stamp> stamps;
    std::array<int, 256> recent_visitors{};
    std::optional<Tally> tally_at_open;
    double visits_per_beat = 0;
    int windows_on_beat = 0;
  };

  void take_names();
  void take_stamps(Tracked& point, const protocol::StampLog& log, Instant time);
  Tally tally(std::size_t index) const;
  std::optional<profile::Latency> read_latency(std::size_t index) const;
  static bool follows_schedule(Tracked& point, const protocol::Stamp& first, const protocol::Stamp& last);

  protocol::Ledger& ledger_;
  std::vector<Tracked> points_;
  Instant opens_ = Instant::max();
  Instant polled_;
};

}  // namespace causal::run
