#include "run/recording.h"

#include <functional>
#include <utility>

#include "analysis/estimator.h"
#include "run/source_quotes.h"
#include "run/tuning.h"

namespace causal::run {
namespace {

// About an hour's worth. The file has all of them.
constexpr std::size_t kMostSlicesInMemory = 20'000;
// Findings are renewed once the run has grown by one part in so many, so all renewals cost a few times the last.
constexpr unsigned kPartsPerRenewal = 12;

void add_at(profile::ByPoint& times, std::size_t place, Duration time) {
  times.resize(std::max(times.size(), place + 1));
  times[place] += time;
}

}  // namespace

Recording::Recording(profile::Writer& writer, const Targets& targets) : writer_(writer), targets_(targets) {
  profile_.runs.emplace_back();
}

void Recording::add(std::span<const Sample> samples, Duration elapsed) {
  for (const Sample& sample : samples) {
    run().runtime.sampled += sample.weight;
    unwritten_runtime_.sampled += sample.weight;
    if (sample.targets == TargetSet::kEmpty) {
      unwritten_runtime_.unattributed += sample.weight;
      unattributed_.add(sample.whereabouts, sample.weight);
    }
    for (const TargetId target : targets_.members(sample.targets)) {
      const auto count = [&](auto& totals) { ++totals.count, totals.time += sample.weight; };
      profile::Samples& unwritten = unwritten_[target];
      count(unwritten);
      count(run().samples[target]);
      count(in_slice_[target]);
      unwritten.waited = unwritten.waited.value_or(0ns) + (sample.waited ? sample.weight : 0ns);
      last_seen_[target] = run().runtime.time;
    }
  }
  for (Duration* time : {&run().runtime.time, &unwritten_runtime_.time, &slice_time_}) *time += elapsed;
  last_poll_ = elapsed;
}

void Recording::begin_slice() {
  in_slice_.clear();
  slice_time_ = 0ns;
}

std::uint64_t Recording::samples_in_slice(TargetId target) const {
  return in_slice_.contains(target) ? static_cast<std::uint64_t>(in_slice_.at(target).count) : 0;
}

void Recording::keep_samples_as_baseline(const std::string& point) {
  std::vector<std::string>& names = run().runtime.points;
  const std::size_t place = std::ranges::find(names, point) - names.begin();
  if (place == names.size()) names.push_back(point);
  add_at(run().runtime.baselines, place, slice_time_);
  add_at(unwritten_runtime_.baselines, place, slice_time_);
  for (const auto& [target, samples] : in_slice_) {
    add_at(run().samples[target].baseline_time, place, samples.time);
    add_at(unwritten_[target].baseline_time, place, samples.time);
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
  if (experiment.speedup > 0) tried_.insert(target);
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
  std::vector<profile::Slice>& slices = run().slices;
  if (slices.size() == kMostSlicesInMemory) slices.erase(slices.begin(), slices.begin() + kMostSlicesInMemory / 4);
  slices.push_back(std::move(slice));
}

void Recording::flush() {
  std::vector<profile::Samples> records;
  SourceQuotes quotes;
  for (auto& [target, samples] : std::exchange(unwritten_, {})) {
    samples.target = targets_[target];
    if (tried_.contains(target) && quoted_.insert(target).second) quotes.add_to(samples);
    records.push_back(std::move(samples));
  }
  unwritten_runtime_.points = run().runtime.points;
  writer_.write(records, std::exchange(unwritten_runtime_, {}));
  writer_.write(unattributed_.take());
}

const std::vector<analysis::Finding>& Recording::findings(const std::string& point, profile::TargetKind kind) {
  Findings& known = findings_[{point, kind}];
  if (slices_ <= known.slices + known.slices / kPartsPerRenewal) return known.ranked;
  while (profile_.targets.size() < targets_.size())
    profile_.targets.push_back({targets_[static_cast<TargetId>(profile_.targets.size())]});
  known = {slices_};
  for (const auto& [id, series] : analysis::gather_series(profile_, {&run()})) {
    if (profile_[id].name == point) known.ranked = analysis::estimate(profile_, series, kind).findings;
  }
  return known.ranked;
}

double Recording::activity(TargetId target) const {
  const auto samples = run().samples.find(target);
  return samples != run().samples.end() && run().runtime.time > 0ns ? ratio(samples->second.time, run().runtime.time)
                                                                    : 0;
}

bool Recording::is_running(TargetId target) const {
  if (!last_seen_.contains(target)) return false;
  const Duration usual_gap = scaled(run().runtime.time, 1 / run().samples.at(target).count);
  return run().runtime.time - last_seen_.at(target) <= std::max({4 * usual_gap, 3 * last_poll_, tuning::kRecent});
}

std::vector<TargetId> Recording::hottest() const {
  std::vector<std::pair<Duration, TargetId>> times;
  for (const auto& [target, samples] : run().samples) times.emplace_back(samples.time, target);
  std::ranges::sort(times, std::greater());
  std::vector<TargetId> targets;
  targets.reserve(times.size());
  for (const auto& [time, target] : times) targets.push_back(target);
  return targets;
}

}  // namespace causal::run
