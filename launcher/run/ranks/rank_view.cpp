#include "run/ranks/rank_view.h"

#include <fmt/format.h>

#include "run/ranks/rank_summary.h"

namespace causal::run {
namespace {

constexpr std::size_t kMostGroups = 64;
// Beyond so many ranks, each one's waits are too few to tell anything.
constexpr std::size_t kMostRanksThatWaitApart = 8;
constexpr std::size_t kMostNamesPerStack = 32;

std::string label_of(std::size_t rank, std::size_t ranks) {
  const std::size_t size = (ranks + kMostGroups - 1) / kMostGroups;
  const std::size_t first = rank / size * size;
  const std::size_t last = std::min(first + size, ranks) - 1;
  return first == last ? fmt::format("rank {}:", rank) : fmt::format("ranks {}-{}:", first, last);
}

}  // namespace

RankView::RankView(JobNames& names, std::size_t rank, std::size_t ranks, bool has_targets)
    : names_(names),
      label_(label_of(rank, ranks)),
      label_of_waits_(ranks <= kMostRanksThatWaitApart ? label_ : "other ranks:"),
      most_stacks_(most_stacks_of_rank(ranks)),
      has_targets_(has_targets) {}

void RankView::learn(profile::Target target) {
  const bool is_own = target.kind == profile::TargetKind::kThread || target.kind == profile::TargetKind::kProcess;
  if (is_own) target.location.insert(0, label_);
  std::optional<TargetId> id;
  if (is_own || has_targets_) id = names_.targets.find_or_add(target);
  if (id) numbers_[*id] = static_cast<std::uint32_t>(targets_.size());
  targets_.push_back(id);
}

bool RankView::learn(const RankReport::Stack& stack) {
  Sample& sample = stacks_.emplace_back(Sample{.waited = stack.waited});
  for (const std::uint32_t frame : stack.frames) {
    if (frame >= frames_.size()) return false;
    sample.stack.push_back(frames_[frame]);
  }
  std::set<TargetId> targets;
  for (const std::uint32_t number : stack.targets) {
    if (number >= targets_.size()) return false;
    if (const std::optional<TargetId> target = targets_[number]) targets.insert(*target);
  }
  sample.targets.assign(targets.begin(), targets.end());
  const auto kept = [&](const std::string& text) { return std::string_view(*names_.texts.insert(text).first); };
  if (const auto& place = stack.whereabouts)
    sample.whereabouts = {kept(place->process), kept(place->binary), kept(place->function), place->reason};
  return true;
}

bool RankView::learn(const RankReport& report) {
  using Role = profile::Frame::Role;
  if (stacks_.size() + report.new_stacks.size() > most_stacks_ ||
      targets_.size() + report.new_targets.size() + frames_.size() + report.new_frames.size() >
          kMostNamesPerStack * most_stacks_)
    return false;
  for (const profile::Target& target : report.new_targets) learn(target);
  for (profile::Frame frame : report.new_frames) {
    if (frame.role >= Role::kThread) frame.function.insert(0, label_);
    if (frame.is_in_scope() && !has_targets_) frame.role = Role::kOutOfScope;
    frames_.push_back(&*names_.frames.insert(std::move(frame)).first);
  }
  for (const auto* numbers : {&report.revealed, &report.fixed}) {
    for (const std::uint32_t number : *numbers) {
      if (number >= targets_.size()) return false;
      const std::optional<TargetId> target = has_targets_ ? targets_[number] : std::nullopt;
      if (target) numbers == &report.fixed ? names_.targets.fix(*target) : names_.targets.reveal(*target);
    }
  }
  const auto is_counted = [&](const RankReport::Count& count) {
    return count.stack < stacks_.size() && count.samples > 0;
  };
  const auto is_placed = [&](const RankReport::Waiting& wait) {
    return std::max({wait.thread, wait.line.value_or(0), wait.call.value_or(0)}) < frames_.size() &&
           frames_[wait.thread]->role == Role::kThread;
  };
  return std::ranges::all_of(report.new_stacks, [&](const auto& stack) { return learn(stack); }) &&
         std::ranges::all_of(report.before, is_counted) && std::ranges::all_of(report.during, is_counted) &&
         std::ranges::all_of(report.waits, is_placed);
}

void RankView::add_samples(const std::vector<RankReport::Count>& counts, double factor,
                           std::vector<Sample>& samples) const {
  for (const RankReport::Count& count : counts) {
    Sample& sample = samples.emplace_back(stacks_[count.stack]);
    sample.count = count.samples;
    sample.weight = scaled(count.time, factor);
  }
}

void RankView::add_waits(const RankReport& report, double factor, std::vector<Wait>& waits) {
  const auto frame_of = [&](std::optional<std::uint32_t> number) { return number ? frames_[*number] : nullptr; };
  for (const RankReport::Waiting& wait : report.waits) {
    const profile::Frame thread{profile::Frame::Role::kThread,
                                label_of_waits_ + frames_[wait.thread]->function.substr(label_.size())};
    waits.push_back(
        {&*names_.frames.insert(thread).first, frame_of(wait.line), frame_of(wait.call), scaled(wait.time, factor)});
  }
}

std::vector<std::pair<std::uint32_t, double>> RankView::doses_of(const std::vector<Dose>& doses) const {
  std::vector<std::pair<std::uint32_t, double>> own;
  for (const auto& [target, speedup] : doses) {
    if (const auto number = numbers_.find(target); number != numbers_.end()) own.emplace_back(number->second, speedup);
  }
  return own;
}

}  // namespace causal::run
