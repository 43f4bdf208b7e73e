#include "run/meter.h"

#include <cmath>
#include <cstring>
#include <set>

namespace causal::run {
namespace {

using protocol::Requests;
using protocol::Stamp;

// Far beyond any real value, and small enough for arithmetic that cannot overflow.
constexpr Duration kLongest = 24h * 365 * 20;

bool is_plausible(Duration time) { return time > -kLongest && time < kLongest; }

bool is_sound(const Stamp& stamp, Instant time) {
  return stamp.real > Instant{} && stamp.real < time + 1s && is_plausible(stamp.virtual_time.time_since_epoch()) &&
         is_plausible(stamp.target_time) && stamp.visits < std::uint64_t{1} << 60;
}

double cost_between(const Stamp& first, const Stamp& last) {
  return static_cast<double>((last.virtual_time - first.virtual_time).count()) /
         static_cast<double>(last.visits - first.visits);
}

}  // namespace

Meter::Meter(protocol::Ledger& ledger) : ledger_(ledger) {
  take_names();
  for (std::size_t index = 0; index < points_.size(); ++index)
    points_[index].visits = points_[index].earlier_visits = ledger_.points.all[index].visits.count.get();
  skip_rest(0ns);
}

void Meter::skip_rest(Duration rest) {
  for (std::size_t index = 0; index < points_.size(); ++index) {
    points_[index].stamps_read = ledger_.points.all[index].stamps.written();
    points_[index].last.reset();
    points_[index].last_visit = std::min(points_[index].last_visit, polled_ - rest) + rest;
  }
}

// A vacant place gets a new name.
void Meter::take_names() {
  for (std::size_t index = 0; index < protocol::Points::kCapacity; ++index) {
    const protocol::Point& shared = ledger_.points.all[index];
    const std::uint64_t identity = ledger_.points.identities[index].get();
    if (identity == 0 || shared.named.load(std::memory_order_acquire) == 0) break;
    if (index < points_.size() && points_[index].identity != protocol::Points::kVacant) continue;
    Tracked& point = index < points_.size() ? points_[index] = {} : points_.emplace_back();
    point.identity = identity;
    point.name.assign(shared.name, strnlen(shared.name, sizeof shared.name));
    point.is_latency = shared.is_latency != 0;
    point.is_breakpoint = shared.is_launchers.get() != 0;
  }
}

void Meter::poll(Instant time) {
  take_names();
  polled_ = time;
  for (std::size_t index = 0; index < points_.size(); ++index) {
    const protocol::Point& shared = ledger_.points.all[index];
    points_[index].is_silent = shared.silent.get() != 0;
    points_[index].visits = shared.visits.count.get();
    points_[index].is_overtaken =
        !points_[index].is_silent && shared.requests.guessed.get() > points_[index].visits / 1000;
    take_stamps(points_[index], shared.stamps, time);
  }
}

void Meter::take_stamps(Tracked& point, const protocol::StampLog& log, Instant time) {
  const std::uint64_t written = log.written();
  const std::optional<Stamp> before = point.last;
  for (std::uint64_t left = std::min(written - point.stamps_read, protocol::StampLog::kSize); left > 0; --left) {
    Stamp stamp;
    if (!log.read(written - left + 1, stamp) || !is_sound(stamp, time)) continue;
    if (point.last && (stamp.visits <= point.last->visits || stamp.real <= point.last->real)) continue;
    if (point.last && point.interval == 0ns)
      point.interval = Duration(std::max(std::llround(cost_between(*point.last, stamp)), 1LL));
    point.last = stamp;
    point.recent_visitors.at((written - left) % point.recent_visitors.size()) = stamp.thread;
    point.last_visit = stamp.real;
    point.stamped_visits = stamp.visits;
    if (stamp.real >= opens_) point.stamps.push_back(stamp);
  }
  point.stamps_read = written;
  if (!before || point.last->visits == before->visits) return;
  // Weighted by time, so that a point that comes in bursts is known by its gaps.
  const Duration latest(std::max(std::llround(cost_between(*before, *point.last)), 1LL));
  const double weight = std::clamp(ratio(point.last->real - before->real, 10 * point.interval + 100ms), 0.05, 0.5);
  point.interval += scaled(latest - point.interval, weight);
}

bool Meter::is_live(std::size_t index, Instant time) const {
  const Point& point = points_[index];
  return !point.is_trial() && point.interval > 0ns && time - point.last_visit < 4 * point.interval + 100ms;
}

bool Meter::has_latency() const {
  return std::any_of(points_.begin(), points_.end(), [](const Point& point) { return point.is_latency; });
}

std::uint64_t Meter::visits() const {
  std::uint64_t sum = 0;
  for (const Tracked& point : points_) sum += point.is_trial() ? 0 : point.visits - point.earlier_visits;
  return sum;
}

std::size_t Meter::visitors(std::size_t index) const {
  std::set<int> threads(points_[index].recent_visitors.begin(), points_[index].recent_visitors.end());
  return threads.size() - threads.count(0);
}

void Meter::begin_slice(Instant opens) {
  opens_ = opens;
  for (Tracked& point : points_) {
    point.stamps.clear();
    point.tally_at_open.reset();
  }
}

Meter::Tally Meter::tally(std::size_t index) const {
  const protocol::Point& shared = ledger_.points.all[index];
  Tally tally{0, {}, std::vector<std::uint32_t>(Requests::kBuckets)};
  // A request that ends during the copy must be in both the total and the histogram, or in neither.
  for (int attempt = 0; attempt < 3 && (attempt == 0 || tally.total != shared.requests.total.get()); ++attempt) {
    tally.total = shared.requests.total.get();
    for (std::size_t bucket = 0; bucket < Requests::kBuckets; ++bucket)
      tally.histogram[bucket] = shared.requests.histogram[bucket].get();
  }
  tally.begins = shared.begins.count.get();
  return tally;
}

void Meter::open_latencies() {
  for (std::size_t index = 0; index < points_.size(); ++index) {
    if (points_[index].is_latency) points_[index].tally_at_open = tally(index);
  }
}

bool Meter::has_closed(std::size_t index, Instant closes) const {
  const std::vector<Stamp>& stamps = points_[index].stamps;
  return stamps.size() >= 2 && stamps.back().real >= closes;
}

std::optional<profile::Latency> Meter::read_latency(std::size_t index) const {
  const Tracked& point = points_[index];
  if (!point.tally_at_open) return std::nullopt;
  const Tally& before = *point.tally_at_open;
  const Tally after = tally(index);
  if (!is_plausible(before.total) || !is_plausible(after.total) || after.total <= before.total) return std::nullopt;
  profile::Latency latency{point.name, after.begins - before.begins, 0, after.total - before.total};
  for (std::size_t bucket = 0; bucket < Requests::kBuckets; ++bucket) {
    const std::uint32_t count = after.histogram[bucket] - before.histogram[bucket];
    latency.departures += count;
    // Coz's header does not say which end belongs to which beginning, and only the mean is the same for any pairing.
    if (count != 0 && !point.is_silent && !point.is_overtaken)
      latency.histogram.push_back({Requests::middle_of(bucket), count});
  }
  return latency.departures > 0 ? std::optional(latency) : std::nullopt;
}

// A point whose visits keep exactly in step with the beats of a real-time schedule cannot come any faster.
bool Meter::follows_schedule(Tracked& point, const Stamp& first, const Stamp& last) {
  constexpr std::uint64_t kLeastBeats = 2;
  constexpr int kWindowsOfProof = 2;
  const std::uint64_t beats = last.paced_wakes - first.paced_wakes;
  const std::uint64_t visits = last.visits - first.visits;
  // Where requests queue, the windows of visits and of beats differ by the few that are in flight.
  const double per_beat =
      beats < kLeastBeats ? 0 : std::round(static_cast<double>(visits) / static_cast<double>(beats));
  const double slack = point.windows_on_beat >= kWindowsOfProof ? 1 + 0.1 * static_cast<double>(visits) : 0;
  const bool is_on_beat =
      per_beat > 0 && std::abs(static_cast<double>(visits) - per_beat * static_cast<double>(beats)) <= slack;
  point.windows_on_beat = is_on_beat && per_beat == point.visits_per_beat ? point.windows_on_beat + 1
                          : is_on_beat                                    ? 1
                                                                          : 0;
  point.visits_per_beat = per_beat;
  point.is_paced = point.is_paced || point.windows_on_beat > 2 * kWindowsOfProof;
  return point.windows_on_beat >= kWindowsOfProof;
}

std::optional<Reading> Meter::read(std::size_t index, Instant closes) {
  Tracked& point = points_[index];
  const std::vector<Stamp>& stamps = point.stamps;
  if (stamps.size() < 2) return std::nullopt;
  const auto first = stamps.begin();
  const auto last = std::find_if(first + 1, stamps.end() - 1, [&](const Stamp& stamp) { return stamp.real >= closes; });
  Reading reading{index, last->real - first->real, last->virtual_time - first->virtual_time,
                  std::max(last->target_time - first->target_time, 0ns), last->visits - first->visits};
  if (reading.virtual_time <= 0ns) return std::nullopt;
  reading.is_paced = follows_schedule(point, *first, *last);
  if (const auto middle = first + (last - first) / 2; middle != first) {
    reading.drift = (cost_between(*middle, *last) - cost_between(*first, *middle)) / cost_between(*first, *last);
  }
  reading.cost = static_cast<double>(reading.virtual_time.count()) / static_cast<double>(reading.visits);
  if (!point.is_latency) return reading;
  reading.latency = read_latency(index);
  if (!reading.latency) return std::nullopt;
  point.latency = reading.latency->total / reading.latency->departures;
  reading.cost = static_cast<double>(point.latency.count());
  return reading;
}

}  // namespace causal::run
