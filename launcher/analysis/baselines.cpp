#include "analysis/baselines.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "analysis/spread.h"

namespace causal::analysis {
namespace {

constexpr std::size_t kWholeStream = std::numeric_limits<std::size_t>::max();
constexpr std::array<std::size_t, 7> kWindows = {1, 2, 4, 8, 16, 32, kWholeStream};
constexpr std::size_t kMostToChooseBy = 5000;
constexpr double kWindowTolerance = 1.05;
constexpr std::size_t kFewestToJudgeStalls = 5;
constexpr std::size_t kStallNeighbours = 3;
constexpr double kLeastStall = 0.1;
constexpr std::size_t kFewestRecurring = 3;
constexpr double kMostStalledShare = 0.2;
constexpr double kLeastNoise = 1e-10;
constexpr double kPooledNoiseWeight = 8;  // In baselines, when a stream's own noise is shrunk towards the point's.

// Finite even for a slice of Coz's that saw no visit.
double cost_of(const Observation& observation) {
  return observation.seen->time / std::max(observation.seen->work, 0.5);
}

double count_of(const Reference::Side& side) { return static_cast<double>(side.end - side.begin); }

}  // namespace

double Reference::dilution() const {
  double sum = 0;
  for (const Side& side : sides) sum += count_of(side) * side.weight * side.weight;
  return sum;
}

double variance_of_sum(std::span<const ScaledReference> references) {
  std::vector<std::pair<std::size_t, double>> edges;
  for (const auto& [reference, scale] : references) {
    for (const Reference::Side& side : reference->sides) {
      const double height = scale * side.weight * std::sqrt(reference->noise);
      edges.insert(edges.end(), {{side.begin, height}, {side.end, -height}});
    }
  }
  std::sort(edges.begin(), edges.end());
  double variance = 0;
  double height = 0;
  std::size_t from = 0;
  for (const auto& [at, change] : edges) {
    variance += static_cast<double>(at - from) * height * height;
    height += change;
    from = at;
  }
  return variance;
}

Baselines::Baselines(const Series& series, Stalls stalls, Grouping grouping) : grouping_(grouping) {
  for (const Observation& observation : series) {
    if (observation.is_baseline()) baselines_.push_back(&observation);
  }
  std::sort(baselines_.begin(), baselines_.end(), [this](auto* a, auto* b) { return precedes(a, b); });
  index();
  if (stalls == Stalls::kDropped) drop_stalls();
  choose_window();
  measure_noise();
}

std::size_t Baselines::stream_of(const Observation& observation) const {
  return grouping_ == Grouping::kByTarget ? static_cast<std::size_t>(observation.slice->target) : observation.stream;
}

bool Baselines::precedes(const Observation* a, const Observation* b) const {
  return std::tuple(stream_of(*a), a->when, a) < std::tuple(stream_of(*b), b->when, b);
}

void Baselines::index() {
  streams_.clear();
  running_.assign(1, {});
  pool_ = {0, baselines_.size()};
  epoch_ = baselines_.empty() ? 0 : baselines_.front()->when;
  for (std::size_t i = 0; i < baselines_.size(); ++i) {
    const Observation& baseline = *baselines_[i];
    streams_.try_emplace(stream_of(baseline), Stream{i}).first->second.end = i + 1;
    const Sums sums = running_.back();
    running_.push_back({sums.work + baseline.seen->work, sums.time + baseline.seen->time,
                        sums.elapsed + baseline.elapsed, sums.when + (baseline.when - epoch_)});
  }
}

// Each is held against the upper median of its neighbours, so that the first of a slower phase is no stall.
void Baselines::drop_stalls() {
  std::vector<double> excess(baselines_.size());
  std::vector<double> judged;
  std::vector<double> near;
  for (const auto& [id, stream] : streams_) {
    for (std::size_t i = stream.begin; i < stream.end; ++i) {
      near.clear();
      const std::size_t end = std::min(stream.end, i + 1 + kStallNeighbours);
      for (std::size_t j = i - std::min(i - stream.begin, kStallNeighbours); j < end; ++j) {
        if (j != i) near.push_back(cost_of(*baselines_[j]));
      }
      std::sort(near.begin(), near.end());
      if (near.size() < 2 || near[near.size() / 2] == 0) continue;
      excess[i] = cost_of(*baselines_[i]) / near[near.size() / 2] - 1;
      judged.push_back(excess[i]);
    }
  }
  if (judged.size() < kFewestToJudgeStalls) return;
  const double limit = std::max(kLeastStall, spread_of(std::move(judged)).limit);
  std::vector<const Observation*> kept;
  double share = 0;
  for (std::size_t i = 0; i < baselines_.size(); ++i) {
    if (excess[i] <= limit) {
      kept.push_back(baselines_[i]);
    } else {
      share += baselines_[i]->seen->time * excess[i] / (1 + excess[i]) / running_.back().time;
    }
  }
  // Stalls that recur and take this much are the program's. Coz's phase correction allows for them by itself.
  const bool recurring = baselines_.size() - kept.size() >= kFewestRecurring;
  if (recurring && share > kMostStalledShare && !baselines_.front()->run->from_coz) return;
  stall_limit_ = limit;
  stalled_share_ = share;
  baselines_ = std::move(kept);
  index();
}

std::optional<double> Baselines::misfit(const Observation& baseline) const {
  const auto found = std::lower_bound(baselines_.begin(), baselines_.end(), &baseline,
                                      [this](auto* a, auto* b) { return precedes(a, b); });
  if (found == baselines_.end() || *found != &baseline) return std::nullopt;
  const std::optional<Reference> reference = from_the_others(found - baselines_.begin());
  if (!reference) return std::nullopt;
  const double expected = baseline.seen->work * reference->cost;
  const double sum = baseline.seen->time + expected;
  return sum > 0 ? std::pow((baseline.seen->time - expected) / sum, 2) : 0;
}

// The widest window that predicts each baseline from the others about as well as any does.
void Baselines::choose_window() {
  std::array<double, kWindows.size()> errors{};
  for (std::size_t candidate = 0; candidate < kWindows.size(); ++candidate) {
    window_ = kWindows.at(candidate);
    for (std::size_t i = 0; i < baselines_.size(); i += 1 + baselines_.size() / kMostToChooseBy) {
      const std::optional<Reference> reference = from_the_others(i);
      const profile::Measurement& seen = *baselines_[i]->seen;
      if (reference) errors.at(candidate) += std::pow(seen.time - seen.work * reference->cost, 2);
    }
  }
  const double least = *std::min_element(errors.begin(), errors.end());
  for (std::size_t candidate = 0; candidate < kWindows.size(); ++candidate) {
    if (errors.at(candidate) <= least * kWindowTolerance) window_ = kWindows.at(candidate);
  }
}

void Baselines::measure_noise() {
  struct Scatter {
    double squares = 0;
    double scale = 0;
    double count = 0;

    void add(const profile::Measurement& seen, double cost, double dilution) {
      squares += std::pow(seen.time - seen.work * cost, 2);
      scale += std::pow(seen.work * cost, 2) * (1 + dilution);
      count += 1 / (1 + dilution);  // Neighbours' residuals overlap, so each is worth less than a degree of freedom.
    }
    double noise() const { return scale > 0 ? std::max(kLeastNoise, squares / scale) : kLeastNoise; }
  };
  Scatter all;
  std::map<std::size_t, Scatter> each;
  for (std::size_t i = 0; i < baselines_.size(); ++i) {
    const std::optional<Reference> reference = from_the_others(i);
    if (!reference || reference->at_a_step) continue;
    all.add(*baselines_[i]->seen, reference->cost, reference->dilution());
    each[stream_of(*baselines_[i])].add(*baselines_[i]->seen, reference->cost, reference->dilution());
  }
  Scatter across;
  for (std::size_t i = 0; i < baselines_.size(); ++i) {
    const std::optional<Reference> reference = blend(pool_, i, i + 1, std::nan(""));
    if (reference) across.add(*baselines_[i]->seen, reference->cost, reference->dilution());
  }
  if (all.count < 2) all = across;
  degrees_ = all.count;
  pool_.noise = across.noise();
  for (auto& [id, stream] : streams_) {
    const Scatter& own = each[id];
    stream.noise = (kPooledNoiseWeight * all.noise() + own.count * own.noise()) / (kPooledNoiseWeight + own.count);
  }
}

Baselines::Sums Baselines::mean_of(std::size_t begin, std::size_t end) const {
  const Sums& from = running_[begin];
  const Sums& to = running_[end];
  const double count = std::max(1.0, static_cast<double>(end - begin));
  return {(to.work - from.work) / count, (to.time - from.time) / count, (to.elapsed - from.elapsed) / count,
          epoch_ + (to.when - from.when) / count};
}

// From the baselines below `before` and from `after` on. With no time given, all of them count alike.
std::optional<Reference> Baselines::blend(const Stream& stream, std::size_t before, std::size_t after,
                                          double when) const {
  const std::size_t window = std::isnan(when) ? kWholeStream : window_;
  Reference reference{{{{before - std::min(window, before - stream.begin), before},
                        {after, after + std::min(window, stream.end - after)}}}};
  auto& [left, right] = reference.sides;
  if (count_of(left) + count_of(right) == 0) return std::nullopt;
  const Sums early = mean_of(left.begin, left.end);
  const Sums late = mean_of(right.begin, right.end);
  const bool two_sided = count_of(left) > 0 && count_of(right) > 0;
  double lateness = count_of(right) / (count_of(left) + count_of(right));
  if (two_sided && window != kWholeStream && count_of(left) == count_of(right) && late.when > early.when) {
    lateness = std::clamp((when - early.when) / (late.when - early.when), 0.0, 1.0);
  }
  left.weight = (1 - lateness) / std::max(1.0, count_of(left));
  right.weight = lateness / std::max(1.0, count_of(right));
  const double work = std::lerp(early.work, late.work, lateness);
  if (work <= 0) return std::nullopt;
  reference.cost = std::lerp(early.time, late.time, lateness) / work;
  reference.pace = std::lerp(early.elapsed, late.elapsed, lateness) / work;
  reference.noise = stream.noise;
  reference.stalled_share = stalled_share_;
  if (two_sided && window != kWholeStream) {
    const double first = cost_of(*baselines_[before - 1]);
    const double second = cost_of(*baselines_[after]);
    reference.at_a_step = std::max(first, second) > std::min(first, second) * (1 + 2 * stall_limit_);
  }
  return reference;
}

std::optional<Reference> Baselines::from_the_others(std::size_t baseline) const {
  return blend(streams_.at(stream_of(*baselines_[baseline])), baseline, baseline + 1, baselines_[baseline]->when);
}

std::size_t Baselines::first_after(const Stream& stream, double when) const {
  const std::span members = std::span(baselines_).subspan(stream.begin, stream.end - stream.begin);
  const auto later = std::partition_point(members.begin(), members.end(), [&](auto* one) { return one->when < when; });
  return stream.begin + (later - members.begin());
}

std::optional<Reference> Baselines::reference_for(const Observation& observation) const {
  if (const auto stream = streams_.find(stream_of(observation)); stream != streams_.end()) {
    const std::size_t next = first_after(stream->second, observation.when);
    auto own = blend(stream->second, next, next, observation.interleaved ? observation.when : std::nan(""));
    if (own) return own;
  }
  return blend(pool_, 0, 0, std::nan(""));
}

std::vector<const Observation*> Baselines::neighbours_of(const Observation& observation) const {
  const auto own = streams_.find(stream_of(observation));
  const Stream& stream = own != streams_.end() ? own->second : pool_;
  const std::size_t next =
      own != streams_.end() && observation.interleaved
          ? first_after(stream, observation.when)
          : stream.begin +
                static_cast<std::size_t>(observation.position * static_cast<double>(stream.end - stream.begin));
  std::vector<const Observation*> neighbours;
  if (next > stream.begin) neighbours.push_back(baselines_[next - 1]);
  if (next < stream.end) neighbours.push_back(baselines_[next]);
  return neighbours;
}

std::optional<double> Baselines::mean_cost() const {
  const Sums& all = running_.back();
  return all.work > 0 ? std::optional(all.time / all.work) : std::nullopt;
}

}  // namespace causal::analysis
