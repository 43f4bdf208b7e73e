// Gives a progress point to a program that has none, and another when that one's phase is over.
#pragma once

#include "run/local/monitor.h"
#include "run/local/point_survey.h"

namespace causal::run {

class PointChooser {
 public:
  // From here on, the recorder calls it before each block.
  PointChooser(LocalProgram& program, Recorder& recorder, Monitor& monitor);

 private:
  bool choose_if_needed();
  bool is_any_reached(Instant time) const;
  bool meter_has_own_points() const;
  bool binaries_have_own_points();
  void count_latest();
  void start_over(Instant time);

  LocalProgram& program_;
  Recorder& recorder_;
  Monitor& monitor_;
  std::vector<PlaceTrial> chosen_;  // The latest last.
  std::set<std::size_t> points_;    // Of all that were ever chosen.
  std::set<const OpenBinary*> inspected_;
  std::optional<RecentStacks> recent_;  // Since a point was last reached, or a survey failed.
  Instant since_, next_look_;
  Duration patience_{};  // Doubles with each survey that finds nothing.
  bool has_retired_ = false;
};

}  // namespace causal::run
