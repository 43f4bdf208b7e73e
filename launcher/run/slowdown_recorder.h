// The recorder's share of slowdowns: it runs their pairs, and the spells around those.
#pragma once

#include "run/pattern_planner.h"

namespace causal::run {

class Recorder;

class SlowdownRecorder {
 public:
  SlowdownRecorder(Recorder& recorder, Subject& subject, const Options& options, std::uint64_t seed);

  // `elapsed` is the real time that all blocks have taken.
  bool is_due(std::size_t pace, Duration elapsed);
  // A pair, or two spells of them. False once the subject has ended.
  bool run(std::size_t pace);

 private:
  struct Spell {
    Pattern pattern;  // Empty outside any spell.
    double dose = 0;
    std::uint32_t block = 0;
    Duration length{};
  };

  bool still_comes(std::size_t point) const;
  Pattern plan_spell();
  bool run_spell(std::size_t pace, const Spell& spell);
  bool run_pairs(std::size_t pace, const Spell& spell, Duration time);
  bool run_pair(std::size_t pace, const Spell& spell);

  Recorder& recorder_;
  Subject& subject_;
  const Options& options_;
  PatternPlanner planner_;
  Duration taken_{}, in_spells_{};  // Real time.
  std::size_t point_of_spell_ = 0;
};

}  // namespace causal::run
