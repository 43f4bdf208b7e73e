#include "run/rate_learner.h"

#include <array>
#include <set>

#include "run/tuning.h"

namespace causal::run {

std::size_t RateLearner::place_of(delay::Site site) {
  const std::size_t first = delay::RateTable::first_place(site);
  History& a = histories_[first];
  History& b = histories_[first ^ 1];
  if (a.site == site) return first;
  if (b.site == site) return first ^ 1;
  const bool takes_first = a.last_use <= b.last_use;
  (takes_first ? a : b) = {.site = site};
  return takes_first ? first : first ^ 1;
}

void RateLearner::add(const protocol::Sample& sample, std::span<const TargetId> targets) {
  if (sample.site == delay::Site{} || delay::band_of(sample.age) == delay::kBands - 1) return;
  const std::size_t place = place_of(sample.site);
  History& history = histories_[place];
  history.in_call = sample.in_call != 0;
  history.last_use = ++uses_;
  if (history.recent.size() < tuning::kSamplesKept) history.recent.emplace_back();
  Observation& seen = history.recent[history.count++ % tuning::kSamplesKept];
  seen.weight = static_cast<float>(sample.weight.count());
  seen.age = sample.age;
  seen.targets.assign(targets.begin(), targets.end());
  changed_.insert(place);
  for (const TargetId target : targets) places_of(target).insert(place);
}

std::unordered_set<std::size_t>& RateLearner::places_of(TargetId target) {
  places_.resize(std::max(places_.size(), static_cast<std::size_t>(target) + 1));
  return places_[static_cast<std::size_t>(target)];
}

// What the runtime could not measure of a sample's delivery would be given to whatever runs first in a stretch. The
// youngest sample is that old, and older by the usual gap between the ages of samples.
Duration RateLearner::lateness_of(const History& history) {
  constexpr std::size_t kYoungest = 9;
  std::array<Duration, kYoungest> ages{};
  if (history.recent.size() < kYoungest) return 0ns;
  std::vector<Duration> all;
  all.reserve(history.recent.size());
  for (const Observation& seen : history.recent) all.push_back(seen.age);
  std::ranges::partial_sort_copy(all, ages);
  const Duration gap = (ages.back() - ages.front()) / (kYoungest - 1);
  return std::clamp<Duration>(ages.front() - gap, 0ns, tuning::kMostLateness);
}

// Young bands are narrow and get few samples, so each joins the next until there are enough. Old bands that are left
// over are a rare slow path, which stays unknown and is charged by sample.
std::vector<RateLearner::Group> RateLearner::groups_of(const History& history) {
  std::array<int, delay::kBands> counts{};
  for (const Observation& seen : history.recent) ++counts[history.band_of(seen)];
  if (history.in_call)
    return counts[0] >= tuning::kLeastSamplesOfBand ? std::vector<Group>{{0, delay::kBands - 1}} : std::vector<Group>{};
  std::vector<Group> groups;
  int pooled = 0;
  for (int band = 0, first = 0; band < delay::kBands; ++band) {
    pooled += counts[band];
    if (pooled < tuning::kLeastSamplesOfBand) continue;
    groups.push_back({first, band});
    first = band + 1;
    pooled = 0;
  }
  return groups;
}

// Sets `is_seen` for each dose whose target the place has had lately.
void RateLearner::write_shares(std::size_t place, std::span<const Dose> doses, std::vector<bool>& is_seen) {
  const History& history = histories_[place];
  std::array<float, delay::kBands> all{}, in_target{}, shares{};
  std::array<int, delay::kBands> hits{};
  const double largest = largest_speedup(doses);
  bool leads = false;
  for (const Observation& seen : history.recent) {
    const int band = history.band_of(seen);
    all[band] += seen.weight;
    std::size_t first = doses.size();
    for (const TargetId target : seen.targets) {
      const std::size_t rank = ranks_[static_cast<std::size_t>(target)];
      if (rank < doses.size()) is_seen[rank] = true;
      first = std::min(first, rank);
    }
    if (first == doses.size()) continue;
    in_target[band] += seen.weight * static_cast<float>(doses[first].speedup / largest);
    ++hits[band];
    leads = leads || doses[first].speedup == largest;
  }
  for (const Group group : groups_of(history)) {
    float part = 0, whole = 0;
    for (int band = group.first; band <= group.last; ++band) part += in_target[band], whole += all[band];
    std::fill(shares.begin() + group.first, shares.begin() + group.last + 1, part / whole);
  }
  delay::Bands full = 0;
  for (int band = 0; band < delay::kBands; ++band) {
    table_.rates[place].shares[band].set(shares[band]);
    if (hits[band] >= tuning::kLeastSamplesOfFullBand && shares[band] == 1) full |= delay::Bands{1} << band;
  }
  table_.rates[place].full_bands.set(full);
  table_.rates[place].leads.set(leads);
}

void RateLearner::publish(delay::SliceId slice, std::span<const Dose> doses) {
  for (const std::size_t place : changed_) {
    History& history = histories_[place];
    history.lateness = lateness_of(history);
    table_.rates[place].lateness.set(history.lateness);
    const std::vector<Group> groups = groups_of(history);
    table_.rates[place].known_bands.set(groups.empty() ? 0 : delay::bands_up_to(groups.back().last));
    table_.rates[place].site.set(history.site);
  }
  changed_.clear();
  std::set<std::size_t> places;
  for (const Dose& dose : doses) places.insert(places_of(dose.target).begin(), places_of(dose.target).end());
  ranks_.assign(places_.size(), doses.size());
  for (std::size_t rank = doses.size(); rank-- > 0;) ranks_[static_cast<std::size_t>(doses[rank].target)] = rank;
  for (const std::size_t place : places) {
    std::vector<bool> is_seen(doses.size());
    write_shares(place, doses, is_seen);
    for (std::size_t rank = 0; rank < doses.size(); ++rank) {
      if (is_seen[rank]) table_.rates[place].slice.set(slice);
      if (!is_seen[rank]) places_of(doses[rank].target).erase(place);
    }
  }
}

}  // namespace causal::run
