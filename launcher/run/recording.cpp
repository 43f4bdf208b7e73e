#include "run/recording.h"

#include <functional>
#include <utility>

#include "run/source_quotes.h"
#include "run/tuning.h"

namespace causal::run {
namespace {

// About an hour's worth. The file has all of them.
constexpr std::size_t kMostSlicesInMemory = 20'000;
constexpr std::size_t kMostSlowdownsInMemory = 4'000;
// Findings are renewed once the run has grown by one part in so many, so all renewals cost a few times the last.
constexpr unsigned kPartsPerRenewal = 12;
// Calls are many, and the stacks have their times too. So the samples of one that has not been tried are written only
// once it has this share of the time.
constexpr double kLeastShareOfCall = 0.002;

void add_at(profile::ByPoint& times, std::size_t place, Duration time) {
  times.resize(std::max(times.size(), place + 1));
  times[place] += time;
}

// Makes room by dropping the oldest quarter.
template <class Slice>
void keep(std::vector<Slice>& slices, Slice slice, std::size_t most) {
  if (slices.size() == most) slices.erase(slices.begin(), slices.begin() + static_cast<std::ptrdiff_t>(most / 4));
  slices.push_back(std::move(slice));
}

}  // namespace

Recording::Recording(profile::Writer& writer, const Targets& targets, bool is_job)
    : writer_(writer), targets_(targets), stacks_(profile_.runs.emplace_back().stacks) {
  if (is_job) run().startup.ranks = 0;  // The estimator asks only whether there are any.
}

Recording::Tally& Recording::tally(TargetId target) {
  tallies_.resize(targets_.size());
  return tallies_[static_cast<std::size_t>(target)];
}

// Null if it has no samples.
const Recording::Tally* Recording::find_tally(TargetId target) const {
  const auto index = static_cast<std::size_t>(target);
  return index < tallies_.size() && tallies_[index].all.count > 0 ? &tallies_[index] : nullptr;
}

void Recording::add(const News& news, Duration elapsed) {
  for (const Wait& wait : news.waits) waits_.add(wait);
  for (const Sample& sample : news.samples) {
    run().runtime.sampled += sample.weight;
    unwritten_runtime_.sampled += sample.weight;
    if (sample.was_idle) idle_ += sample.weight;
    if (sample.whereabouts) {
      unwritten_runtime_.unattributed += sample.weight;
      unattributed_.add(*sample.whereabouts, sample.weight);
    }
    stacks_.add(sample.stack, sample.weight, sample.waited);
    for (const TargetId target : sample.targets) {
      Tally& own = tally(target);
      for (profile::SampleTotals* totals : {&own.all, &own.unwritten}) {
        totals->count += static_cast<double>(sample.count);
        totals->time += sample.weight;
      }
      if (sample.is_too_long) own.unwritten.too_long += sample.weight;
      own.unwritten.waited = own.unwritten.waited.value_or(0ns) + (sample.waited ? sample.weight : 0ns);
      if (own.count_in_slice == 0) in_slice_.push_back(target);
      own.count_in_slice += sample.count;
      own.time_in_slice += sample.weight;
      own.last_seen = run().runtime.time;
    }
  }
  for (Duration* time : {&run().runtime.time, &run().sampling_time, &unwritten_runtime_.time, &slice_time_})
    *time += elapsed;
  last_poll_ = elapsed;
}

void Recording::add_rest(Duration elapsed) {
  unwritten_runtime_.time += elapsed;
  unwritten_runtime_.rested += elapsed;
}

void Recording::begin_slice() {
  for (const TargetId target : in_slice_) tally(target).count_in_slice = 0, tally(target).time_in_slice = 0ns;
  in_slice_.clear();
  waits_.begin_slice();
  slice_time_ = 0ns;
}

std::uint64_t Recording::samples_in_slice(TargetId target) const {
  const Tally* own = find_tally(target);
  return own != nullptr ? own->count_in_slice : 0;
}

std::size_t Recording::place_of(const std::string& point) {
  std::vector<std::string>& names = run().runtime.points;
  const std::size_t place = std::ranges::find(names, point) - names.begin();
  if (place == names.size()) names.push_back(point);
  return place;
}

void Recording::add_block(const std::string& point, Duration time, std::uint64_t visits) {
  const std::size_t place = place_of(point);
  add_at(unwritten_runtime_.in_blocks, place, time);
  unwritten_runtime_.visits.resize(unwritten_runtime_.in_blocks.size());
  unwritten_runtime_.visits[place] += static_cast<double>(visits);
}

void Recording::keep_samples_as_baseline(const std::string& point) {
  const std::size_t place = place_of(point);
  add_at(run().runtime.baselines, place, slice_time_);
  add_at(unwritten_runtime_.baselines, place, slice_time_);
  for (const TargetId target : in_slice_) {
    Tally& own = tally(target);
    add_at(own.all.baseline_time, place, own.time_in_slice);
    add_at(own.unwritten.baseline_time, place, own.time_in_slice);
  }
}

profile::PointId Recording::point_named(const std::string& name, profile::PointKind kind) {
  std::vector<profile::Point>& points = profile_.points;
  const std::size_t index =
      std::ranges::find_if(points, [&](auto& point) { return point.name == name && point.kind == kind; }) -
      points.begin();
  if (index == points.size()) points.push_back({name, kind});
  return static_cast<profile::PointId>(index);
}

void Recording::write(const profile::Experiment& experiment, TargetId target) {
  writer_.write(experiment);
  if (experiment.speedup > 0) tally(target).was_tried = true;
  ++slices_;
  ++marked_[experiment.mark];
  if (experiment.mark != profile::Mark::kNone) return;

  profile::Slice slice{target,
                       experiment.speedup,
                       experiment.start,
                       experiment.duration,
                       static_cast<double>(experiment.selected_samples),
                       experiment.selected_time,
                       experiment.block,
                       experiment.doublings};
  const auto measured = [&](const std::string& name, profile::PointKind kind, std::uint64_t work, Duration time,
                            Duration paced_time) {
    slice.measurements.push_back(
        {point_named(name, kind), static_cast<double>(work), ratio(time, 1ns), ratio(paced_time, 1ns)});
  };
  for (const profile::Throughput& one : experiment.throughput)
    measured(one.name, profile::PointKind::kThroughput, one.visits, one.span, one.paced_span);
  for (const profile::Latency& one : experiment.latency)
    measured(one.name, profile::PointKind::kLatency, one.departures, one.total, 0ns);

  std::set<std::string> names;  // A latency point and a throughput point may share one.
  for (const profile::Measurement& seen : slice.measurements) names.insert(profile_[seen.point].name);
  if (experiment.speedup == 0) {
    for (const std::string& name : names) keep_samples_as_baseline(name);
  } else if (!names.empty()) {
    ++experiments_;
  }
  keep(run().slices, std::move(slice), kMostSlicesInMemory);
}

void Recording::write(profile::Slowdown slowdown, const std::vector<profile::Throughput>& points, profile::Mark mark) {
  for (const profile::Throughput& point : points) {
    slowdown.measurements.push_back({point_named(point.name, profile::PointKind::kThroughput),
                                     static_cast<double>(point.visits), ratio(point.span, 1ns)});
  }
  if (!slowdown.is_spell && slowdown.role == profile::Slowdown::Role::kOfPair && slice_time_ > 0ns) {
    slowdown.waiting = waits_.shares(slice_time_);
    for (const TargetId target : in_slice_) {
      if (targets_[target].kind == profile::TargetKind::kThread ||
          std::ranges::find(slowdown.pattern, target, &profile::Choice::target) != slowdown.pattern.end())
        slowdown.working.emplace_back(target, ratio(tally(target).time_in_slice, slice_time_));
    }
  }
  name_targets();
  writer_.write(slowdown, mark, profile_);
  for (const profile::Choice& choice : slowdown.pattern) tally(choice.target).was_tried = true;
  ++slices_;
  ++marked_[mark];
  if (mark != profile::Mark::kNone || points.empty()) return;
  ++experiments_;
  keep(run().slowdowns, std::move(slowdown), kMostSlowdownsInMemory);
}

void Recording::flush() {
  std::vector<profile::Samples> records;
  SourceQuotes quotes;
  for (std::size_t index = 0; index < tallies_.size(); ++index) {
    const auto target = static_cast<TargetId>(index);
    Tally& own = tallies_[index];
    const bool is_minor_call =
        targets_[target].kind == profile::TargetKind::kCall && !own.was_tried && activity(target) < kLeastShareOfCall;
    if (own.unwritten.count == 0 || is_minor_call || targets_.is_hidden(target)) continue;
    profile::SampleTotals more = std::exchange(own.unwritten, {});
    records.push_back(
        {targets_[target], static_cast<std::uint64_t>(more.count), more.time, std::move(more.baseline_time)});
    records.back().waited = more.waited;
    records.back().too_long = more.too_long;
    if (own.was_tried && !std::exchange(own.was_quoted, true)) quotes.add_to(records.back());
  }
  unwritten_runtime_.points = run().runtime.points;
  writer_.write(records, std::exchange(unwritten_runtime_, {}));
  writer_.write(unattributed_.take());
  writer_.write(run().stacks);
}

// `renewed` is how many slices the run had when this last said yes.
bool Recording::is_due(unsigned& renewed) const {
  if (slices_ <= renewed + renewed / kPartsPerRenewal) return false;
  renewed = slices_;
  return true;
}

void Recording::name_targets() {
  while (profile_.targets.size() < targets_.size())
    profile_.targets.push_back({targets_[static_cast<TargetId>(profile_.targets.size())]});
}

void Recording::update_profile() {
  name_targets();
  for (const TargetId target : sampled()) run().samples[target] = tally(target).all;
}

const analysis::Chains& Recording::chains(profile::TargetKind kind) {
  auto& [renewed, chains] = chains_[kind];
  if (is_due(renewed)) {
    update_profile();
    chains = analysis::Chains(profile_, {&run()}, kind);
  }
  return chains;
}

const analysis::Estimates& Recording::estimates(const std::string& point, profile::TargetKind kind) {
  auto& [renewed, estimates] = estimates_[{point, kind}];
  if (!is_due(renewed)) return estimates;
  update_profile();
  estimates = {};
  for (const auto& [id, series] : analysis::gather_series(profile_, {&run()})) {
    if (profile_[id].name == point) estimates = analysis::estimate(profile_, series, kind, chains(kind));
  }
  return estimates;
}

double Recording::activity(TargetId target) const {
  const Tally* own = find_tally(target);
  return own != nullptr && run().runtime.time > 0ns ? ratio(own->all.time, run().runtime.time) : 0;
}

double Recording::share(TargetId target) const {
  const Tally* own = find_tally(target);
  return own != nullptr ? ratio(own->all.time, run().runtime.sampled) : 0;
}

bool Recording::is_running(TargetId target) const {
  const Tally* own = find_tally(target);
  if (own == nullptr) return false;
  const Duration usual_gap = scaled(run().runtime.time, 1 / own->all.count);
  return run().runtime.time - own->last_seen <= std::max({4 * usual_gap, 3 * last_poll_, tuning::kRecent});
}

std::vector<TargetId> Recording::sampled() const {
  std::vector<TargetId> targets;
  for (std::size_t index = 0; index < tallies_.size(); ++index) {
    const auto target = static_cast<TargetId>(index);
    if (tallies_[index].all.count > 0 && !targets_.is_hidden(target)) targets.push_back(target);
  }
  return targets;
}

}  // namespace causal::run
