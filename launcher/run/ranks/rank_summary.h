// Adds up a rank's samples between two reports, so that nothing is sent for each sample.
#pragma once

#include <map>

#include "run/ranks/messages.h"
#include "run/subject.h"

namespace causal::run {

// The leader keeps the stacks of every rank, so each rank has its share of a fixed number.
std::size_t most_stacks_of_rank(std::size_t ranks);

class RankSummary {
 public:
  RankSummary(const Targets& targets, std::size_t ranks)
      : targets_(targets), most_stacks_(most_stacks_of_rank(ranks)) {}

  void add(const News& news);
  // What has been added so far came before the slice.
  void begin_slice();
  // All since the last call.
  RankReport take();

  // Nothing for a number that it has not given out.
  std::optional<TargetId> target_numbered(std::uint32_t number) const;

 private:
  std::uint32_t number_of(const profile::Frame* frame);
  std::uint32_t number_of(TargetId target);
  std::optional<std::uint32_t> number_of(const Sample& sample);

  const Targets& targets_;
  const std::size_t most_stacks_;
  RankReport report_;
  std::map<const profile::Frame*, std::uint32_t> frames_;
  std::map<TargetId, std::uint32_t> target_numbers_;
  std::vector<TargetId> numbered_targets_, hidden_;
  std::set<TargetId> fixed_;
  std::map<std::tuple<std::vector<const profile::Frame*>, std::vector<TargetId>, bool>, std::uint32_t> stacks_;
  std::map<std::uint32_t, RankReport::Count> counts_;
  std::map<std::tuple<const profile::Frame*, const profile::Frame*, const profile::Frame*>, Duration> waits_;
};

}  // namespace causal::run
