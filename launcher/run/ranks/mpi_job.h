// The ranks of an MPI job, as its leader reaches them. It waits for none of them without a limit.
#pragma once

#include <functional>

#include "run/job.h"
#include "run/local/clock.h"
#include "run/ranks/meeting.h"
#include "run/ranks/rank_view.h"

namespace causal::run {

class MpiJob final : public Job {
 public:
  static constexpr int kMostRanks = 4096;

  // With `only_rank`, the code of the others is no target.
  MpiJob(Reception reception, int ranks, std::optional<int> only_rank);

  // A note with no cause withdraws an earlier one.
  std::function<void(const profile::Note&)> on_note;
  std::function<void(const profile::Binary&)> on_binary;

  // Until every rank has joined, each slice has the mark that one is missing.
  JobOutcome run(const JobSlice& slice) override;
  Instant now() const override { return real_time(); }
  const Targets& targets() const override { return names_.targets; }

  // Tells the launchers to go, and takes their last notes.
  void dismiss(Order::Kind how);
  std::vector<std::size_t> absent_ranks() const;
  // Those whose launchers went away or made no sense while their programs ran.
  const std::vector<std::size_t>& lost_ranks() const { return lost_; }

 private:
  void send(std::size_t rank, const Order& order);
  void gather(Instant until);
  void take_reports(std::size_t rank);
  void pass_on(std::size_t rank, const RankReport& report);
  Duration wire() const;
  JobOutcome combine();

  Reception reception_;
  JobNames names_;
  std::vector<Link> links_;
  std::vector<RankView> views_;
  std::vector<bool> was_asked_, has_joined_, has_left_;
  std::vector<std::optional<RankReport>> reports_;  // Of the present slice.
  std::uint32_t slice_ = 0;
  std::vector<std::size_t> lost_;
  std::map<std::string, std::size_t> raisers_;  // By a note's id, the rank that raised it.
  std::set<std::pair<std::string, std::string>> binaries_;
  std::vector<std::string> chosen_;
  std::vector<Sample> before_, during_;
  std::vector<Wait> waits_;
  Instant last_end_ = real_time();
};

}  // namespace causal::run
