// What the launchers of a job say to each other: one order and one report for each rank and slice, as lines of JSON.
//
// Times are lengths, never moments, so the hosts' clocks do not matter. A rank numbers its own targets, frames and
// stacks, and describes each once. Reading checks every number's range, and the reader checks what they refer to.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "delay/time.h"
#include "profile/stacks.h"

namespace causal::run {

// A rank that hears nothing for this long goes on at full speed. The leader speaks at least three times as often.
inline constexpr Duration kLongestSilence = 750ms;

struct Order {
  enum class Kind { kSlice, kStillHere, kLetGo, kEndProgram };

  Kind kind = Kind::kSlice;
  std::uint32_t slice = 0;
  std::vector<std::pair<std::uint32_t, double>> doses;  // Targets, with their speedups.
  Duration lead_in{}, window{}, wire{};
  std::vector<std::string> chosen;  // Places that every rank is to count.
};

struct RankReport {
  // Samples that are alike in all that the profile keeps.
  struct Stack {
    std::vector<std::uint32_t> frames, targets;
    bool waited = false;
    std::optional<profile::Unattributed> whereabouts;
  };
  struct Count {
    std::uint32_t stack = 0;
    std::uint32_t samples = 0;
    Duration time{};
  };
  struct Waiting {
    std::uint32_t thread = 0;
    std::optional<std::uint32_t> line, call;
    Duration time{};
  };
  struct Point {
    std::string name;
    Duration interval{};
    std::uint32_t visits = 0;  // None if it was too slow for the slice.
    Duration span{};
  };

  std::uint32_t slice = 0;
  bool has_ended = false;  // The rank's program has, and this is its last report.
  std::vector<profile::Target> new_targets;
  std::vector<std::uint32_t> revealed, fixed;
  std::vector<profile::Frame> new_frames;
  std::vector<Stack> new_stacks;
  std::vector<Count> before, during;
  std::vector<Waiting> waits;
  std::vector<Point> points;
  Duration length{}, slowed_time{};
  profile::Mark mark = profile::Mark::kNone;
  std::vector<profile::Note> notes;
  std::vector<profile::Binary> binaries;
};

std::string text_of(const Order& order);
std::string text_of(const RankReport& report);

// Nothing if the text is no such message.
std::optional<Order> order_in(const std::string& text);
std::optional<RankReport> report_in(const std::string& text);

}  // namespace causal::run
