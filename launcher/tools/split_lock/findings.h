// What `causal split-lock` found.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "counters/count_log.h"
#include "counters/locator.h"
#include "tools/split_lock/policy.h"

namespace causal::split_lock {

enum class Method { kCounter, kTimer };

// With the counter, a sample weighs its period. With the timer it weighs the CPU time since the one before: a host
// that traps split locks stops the whole virtual CPU for many periods, and then a single sample arrives.
struct Tally {
  std::uint64_t samples = 0;
  std::uint64_t weight = 0;

  Tally& operator+=(const Tally& other) {
    samples += other.samples;
    weight += other.weight;
    return *this;
  }
};

struct Operand {
  counters::Address address{};
  std::optional<std::string> variable;
  std::string mapping;
};

struct Chain {
  std::uint64_t samples = 0;
  std::vector<counters::Site> callers;  // Innermost first.
};

struct Finding {
  counters::Site site;
  counters::Mode mode = counters::Mode::kUser;
  bool confirmed = true;
  Tally tally;
  std::string instruction;  // Empty if it could not be decoded.
  int size = 0;
  std::vector<Operand> operands;  // The first few that were seen.
  std::map<pid_t, std::uint64_t> threads;
  std::vector<Chain> chains;
};

// The samples of one thread or CPU, and those of them that found a split lock.
struct Share {
  Tally all, hits;
};

struct Period {
  double end = 0;                       // Seconds from the start.
  counters::CountRows counts;           // With the counter.
  std::map<std::string, Share> shares;  // With the timer: the places that had hits, and "all".
};

struct Findings {
  Method method = Method::kTimer;
  std::string event;
  std::uint64_t period = 0;  // Events, or nanoseconds, between samples.
  Policy policy;
  Tally tally;
  std::vector<Period> intervals;
  Period total;
  std::vector<Finding> sites;  // Heaviest first.
  std::vector<std::string> notes;
  bool found = false;
  process::Exit exit;
};

}  // namespace causal::split_lock
