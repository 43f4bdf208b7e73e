// What `causal split-lock` found.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "counters/count_log.h"
#include "counters/locator.h"
#include "split_lock/policy.h"

namespace causal::split_lock {

enum class Method { kCounter, kTimer };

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
  std::uint64_t samples = 0;
  std::string instruction;  // Empty if it could not be decoded.
  int size = 0;
  std::vector<Operand> operands;  // The first few that were seen.
  std::map<pid_t, std::uint64_t> threads;
  std::vector<Chain> chains;
};

// The samples of one thread or CPU, and how many of them found a split lock.
struct Share {
  std::uint64_t samples = 0;
  std::uint64_t hits = 0;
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
  std::uint64_t samples = 0;
  std::vector<Period> intervals;
  Period total;
  std::vector<Finding> sites;  // Most samples first.
  std::vector<std::string> notes;
  bool found = false;
  process::Exit exit;
};

}  // namespace causal::split_lock
