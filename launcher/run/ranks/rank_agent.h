// The launcher of one rank: it finds the leader, runs the slices that it orders, and reports on each.
#pragma once

#include "run/local/point_chooser.h"
#include "run/local/process_watch.h"
#include "run/ranks/meeting.h"
#include "run/ranks/rank_summary.h"

namespace causal::run {

class RankAgent {
 public:
  // `recorder` only polls the program, and records nowhere.
  RankAgent(LocalProgram& program, ProcessWatch& watch, Recorder& recorder, Monitor& monitor, int rank, int ranks);

  enum class End { kProgramEnded, kLetGo, kEndProgram, kNoCard };
  // Until the program has ended, or the leader has done with it.
  End serve();

 private:
  std::optional<End> find_leader();
  std::optional<End> take_orders();
  void begin(const Order& order);
  void count_chosen(const std::vector<std::string>& places);
  bool has_closed();
  void report(bool has_ended);
  void rest_if_forsaken();

  LocalProgram& program_;
  ProcessWatch& watch_;
  Recorder& recorder_;
  Monitor& monitor_;
  const int rank_;
  RankSummary summary_;
  Link link_;
  std::vector<profile::Note> notes_;
  std::set<std::string> chosen_;

  std::optional<Order> order_;  // While its slice runs.
  std::vector<Dose> doses_;
  std::vector<std::size_t> points_;  // Those that were being reached when it began.
  Instant began_, closes_, heard_;
  std::optional<Instant> resting_since_;
};

}  // namespace causal::run
