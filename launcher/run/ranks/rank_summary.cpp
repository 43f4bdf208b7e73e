#include "run/ranks/rank_summary.h"

#include <utility>

namespace causal::run {

std::size_t most_stacks_of_rank(std::size_t ranks) { return std::clamp<std::size_t>(4'000'000 / ranks, 1000, 100'000); }

std::uint32_t RankSummary::number_of(const profile::Frame* frame) {
  const auto [entry, is_new] = frames_.try_emplace(frame, frames_.size());
  if (is_new) report_.new_frames.push_back(*frame);
  return entry->second;
}

std::uint32_t RankSummary::number_of(TargetId target) {
  const auto [entry, is_new] = target_numbers_.try_emplace(target, target_numbers_.size());
  if (is_new) {
    report_.new_targets.push_back(targets_[target]);
    numbered_targets_.push_back(target);
    hidden_.push_back(target);
  }
  return entry->second;
}

// Once most of the room is taken, a new stack keeps only its process, its thread and its innermost frame in scope.
std::optional<std::uint32_t> RankSummary::number_of(const Sample& sample) {
  std::tuple key(sample.stack, sample.targets, sample.waited);
  auto& [frames, targets, waited] = key;
  if (stacks_.size() >= most_stacks_ * 3 / 4 && !stacks_.contains(key)) {
    const auto owner = std::find_if(frames.rbegin(), frames.rend(), [](auto* frame) { return frame->is_in_scope(); });
    const profile::Frame* kept = owner != frames.rend() ? *owner : nullptr;
    std::erase_if(frames, [&](auto* frame) { return frame != kept && frame->role < profile::Frame::Role::kThread; });
    std::erase_if(targets,
                  [&](TargetId target) { return match_of(targets_[target].kind) == protocol::Match::kAnyFrame; });
  }
  if (const auto known = stacks_.find(key); known != stacks_.end()) return known->second;
  if (stacks_.size() == most_stacks_) return std::nullopt;
  RankReport::Stack stack{.waited = waited};
  for (const profile::Frame* frame : frames) stack.frames.push_back(number_of(frame));
  for (const TargetId target : targets) stack.targets.push_back(number_of(target));
  if (const auto& place = sample.whereabouts)
    stack.whereabouts = {std::string(place->program), std::string(place->binary), std::string(place->function),
                         place->reason};
  report_.new_stacks.push_back(std::move(stack));
  return stacks_.try_emplace(std::move(key), stacks_.size()).first->second;
}

void RankSummary::add(const News& news) {
  for (const Wait& wait : news.waits) waits_[{wait.thread, wait.line, wait.call}] += wait.weight;
  for (const Sample& sample : news.samples) {
    const std::optional<std::uint32_t> stack = number_of(sample);
    if (!stack) continue;
    RankReport::Count& count = counts_.try_emplace(*stack, RankReport::Count{*stack}).first->second;
    ++count.samples;
    count.time += sample.weight;
  }
}

void RankSummary::begin_slice() {
  for (const auto& [stack, count] : std::exchange(counts_, {})) report_.before.push_back(count);
  waits_.clear();
}

RankReport RankSummary::take() {
  for (const auto& [stack, count] : std::exchange(counts_, {})) report_.during.push_back(count);
  const auto if_any = [&](const profile::Frame* frame) {
    return frame != nullptr ? std::optional(number_of(frame)) : std::nullopt;
  };
  for (const auto& [place, time] : std::exchange(waits_, {})) {
    const auto [thread, line, call] = place;
    report_.waits.push_back({number_of(thread), if_any(line), if_any(call), time});
  }
  for (const TargetId target : targets_.fixed()) {
    if (fixed_.insert(target).second) report_.fixed.push_back(number_of(target));
  }
  std::erase_if(hidden_, [&](TargetId target) {
    if (targets_.is_hidden(target)) return false;
    if (targets_[target].kind == profile::TargetKind::kCall) report_.revealed.push_back(target_numbers_[target]);
    return true;
  });
  return std::exchange(report_, {});
}

std::optional<TargetId> RankSummary::target_numbered(std::uint32_t number) const {
  return number < numbered_targets_.size() ? std::optional(numbered_targets_[number]) : std::nullopt;
}

}  // namespace causal::run
