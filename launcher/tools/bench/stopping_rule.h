// When there have been enough runs. It never asks whether two commands differ: stopping on that would invent
// differences.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>

namespace causal::bench {

// Times are for each command.
struct Effort {
  std::size_t warmups = 0;
  std::size_t least_runs = 10;
  std::size_t most_runs = 1'000'000;
  double least_seconds = 3;
  std::optional<double> precision;        // Half the width of each interval, as a share.
  double most_seconds = 60;               // For reaching the precision, and for deciding a gate.
  std::size_t runs_before_giving_up = 0;  // So that a slow command is measured on too.
};

class StoppingRule {
 public:
  explicit StoppingRule(const Effort& effort) : effort_(effort) {}

  // `margin` gives the present precision, and `is_decided` whether a gate is. They are asked only now and then.
  bool is_enough(std::size_t runs, double seconds, const std::function<double()>& margin,
                 const std::function<bool()>& is_decided);

  // From 0 to 1, as far as can be told.
  double progress(std::size_t runs, double seconds) const;

 private:
  bool is_precise(std::size_t runs, double margin);

  Effort effort_;
  std::size_t next_check_ = 0;
  double margin_ = 0;  // At the last check.
  bool met_before_ = false;
};

}  // namespace causal::bench
