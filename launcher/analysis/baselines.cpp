#include "analysis/baselines.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace causal::analysis {
namespace {

constexpr std::size_t kWholeStream = std::numeric_limits<std::size_t>::max();
constexpr std::array<std::size_t, 7> kWindows = {1, 2, 4, 8, 16, 32, kWholeStream};
constexpr std::size_t kMostToChooseBy = 5000;
constexpr double kWindowTolerance = 1.05;
constexpr double kLeastNoise = 1e-10;
constexpr double kPooledNoiseWeight = 8;  // In baselines, when a stream's own noise is shrunk towards the point's.

}  // namespace

double variance_of_sum(std::span<const ScaledReference> references) {
  std::vector<std::pair<std::size_t, double>> edges;
  for (const auto& [reference, scale] : references) {
    const double height = scale * std::sqrt(reference->noise) / reference->count;
    edges.insert(edges.end(), {{reference->begin, height}, {reference->end, -height}});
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

Baselines::Baselines(const Series& series) : running_(1) {
  for (const Observation& observation : series) {
    if (observation.is_baseline()) baselines_.push_back(&observation);
  }
  std::ranges::stable_sort(baselines_, {}, [](auto* one) { return std::pair(one->stream, one->when); });
  pool_ = {0, baselines_.size()};
  for (std::size_t i = 0; i < baselines_.size(); ++i) {
    const Observation& baseline = *baselines_[i];
    streams_.try_emplace(baseline.stream, Stream{i}).first->second.end = i + 1;
    const Sums sums = running_.back();
    running_.push_back({sums.work + baseline.seen->work, sums.time + baseline.time, sums.elapsed + baseline.elapsed});
  }
  choose_window();
  measure_noise();
}

// The widest window that predicts each baseline from the others about as well as any does.
void Baselines::choose_window() {
  std::array<double, kWindows.size()> errors{};
  for (std::size_t candidate = 0; candidate < kWindows.size(); ++candidate) {
    window_ = kWindows.at(candidate);
    for (std::size_t i = 0; i < baselines_.size(); i += 1 + baselines_.size() / kMostToChooseBy) {
      const std::optional<Reference> reference = from_the_others(i);
      if (reference)
        errors.at(candidate) += std::pow(baselines_[i]->time - baselines_[i]->seen->work * reference->cost, 2);
    }
  }
  const double least = *std::min_element(errors.begin(), errors.end());
  for (std::size_t candidate = 0; candidate < kWindows.size(); ++candidate) {
    if (errors.at(candidate) <= least * kWindowTolerance) window_ = kWindows.at(candidate);
  }
}

void Baselines::measure_noise() {
  struct Deviations {
    double squares = 0;
    double scale = 0;
    double count = 0;

    void add(const Observation& one, double cost, double dilution) {
      squares += std::pow(one.time - one.seen->work * cost, 2);
      scale += std::pow(one.seen->work * cost, 2) * (1 + dilution);
      count += 1 / (1 + dilution);  // Neighbours' residuals overlap, so each is worth less than a degree of freedom.
    }
    double noise() const { return scale > 0 ? std::max(kLeastNoise, squares / scale) : kLeastNoise; }
  };
  Deviations all;
  std::map<std::size_t, Deviations> each;
  for (std::size_t i = 0; i < baselines_.size(); ++i) {
    const std::optional<Reference> reference = from_the_others(i);
    if (!reference) continue;
    all.add(*baselines_[i], reference->cost, reference->dilution());
    each[baselines_[i]->stream].add(*baselines_[i], reference->cost, reference->dilution());
  }
  Deviations across;
  for (std::size_t i = 0; i < baselines_.size(); ++i) {
    const std::optional<Reference> reference = blend(pool_, i, i + 1, kWholeStream);
    if (reference) across.add(*baselines_[i], reference->cost, reference->dilution());
  }
  if (all.count < 2) all = across;
  degrees_ = all.count;
  pool_.noise = across.noise();
  for (auto& [id, stream] : streams_) {
    const Deviations& own = each[id];
    stream.noise = (kPooledNoiseWeight * all.noise() + own.count * own.noise()) / (kPooledNoiseWeight + own.count);
  }
}

// From up to `window` baselines below `before`, and as many from `after` on.
std::optional<Reference> Baselines::blend(const Stream& stream, std::size_t before, std::size_t after,
                                          std::size_t window) const {
  const std::size_t begin = before - std::min(window, before - stream.begin);
  const std::size_t end = after + std::min(window, stream.end - after);
  const auto sum = [&](double Sums::*field) {
    return (running_[before].*field - running_[begin].*field) + (running_[end].*field - running_[after].*field);
  };
  const double work = sum(&Sums::work);
  if (work <= 0) return std::nullopt;
  const auto count = static_cast<double>(before - begin + end - after);
  return Reference{begin, end, count, sum(&Sums::time) / work, sum(&Sums::elapsed) / work, stream.noise};
}

std::optional<Reference> Baselines::from_the_others(std::size_t baseline) const {
  return blend(streams_.at(baselines_[baseline]->stream), baseline, baseline + 1, window_);
}

std::size_t Baselines::first_after(const Stream& stream, double when) const {
  const std::span members = std::span(baselines_).subspan(stream.begin, stream.end - stream.begin);
  const auto later = std::partition_point(members.begin(), members.end(), [&](auto* one) { return one->when < when; });
  return stream.begin + (later - members.begin());
}

std::optional<Reference> Baselines::reference_for(const Observation& observation) const {
  if (const auto stream = streams_.find(observation.stream); stream != streams_.end()) {
    const std::size_t next = first_after(stream->second, observation.when);
    auto own = blend(stream->second, next, next, observation.interleaved ? window_ : kWholeStream);
    if (own) return own;
  }
  return blend(pool_, 0, 0, kWholeStream);
}

std::vector<const Observation*> Baselines::neighbours_of(const Observation& observation) const {
  const auto own = streams_.find(observation.stream);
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
