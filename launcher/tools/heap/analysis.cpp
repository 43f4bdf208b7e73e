#include "tools/heap/analysis.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "base/error.h"

namespace causal::heap {

using Kind = Snapshot::Kind;

Analysis::Analysis(Recording recording) : recording_(std::move(recording)), sites_(recording_) {
  for (std::size_t process = 0; process < recording_.processes.size(); ++process) {
    const Snapshot* peak = nullptr;
    for (const Snapshot& snapshot : recording_.processes[process].snapshots) {
      if (snapshot.kind == Kind::kPeak) {
        peak = &snapshot;
      } else {
        moments_.push_back({0, process, &snapshot});
      }
    }
    if (peak != nullptr) moments_.push_back({0, process, peak});
  }
  std::stable_sort(moments_.begin(), moments_.end(),
                   [](const Moment& a, const Moment& b) { return a.snapshot->time() < b.snapshot->time(); });
  for (Moment& moment : moments_) {
    moment.index = indices_.size();
    indices_[moment.snapshot] = moment.index;
  }

  for (std::size_t process = 0; process < recording_.processes.size(); ++process) {
    Highest highest;
    replay(process, [&](const Moment& moment, const Heap& heap) {
      const std::int64_t bytes = figures(heap.total).live.value;
      if (bytes >= highest.bytes) highest = {moment, bytes};
    });
    highest_.push_back(highest);
  }
}

void Analysis::replay(std::size_t process, const std::function<void(const Moment&, const Heap&)>& visit) const {
  Heap heap;
  for (const Snapshot& snapshot : recording_.processes[process].snapshots) {
    for (const auto& [stack, change] : snapshot.changes) {
      // An earlier peak takes back what was allocated after it, and so may leave a stack with nothing.
      if ((heap.stacks[stack] += change).is_zero()) heap.stacks.erase(stack);
      if (const SiteId site = sites_.id_of(stack); (heap.sites[site] += change).is_zero()) heap.sites.erase(site);
      heap.total += change;
    }
    if (const auto shown = indices_.find(&snapshot); shown != indices_.end()) visit(moments_[shown->second], heap);
  }
}

Heap Analysis::heap_at(const Moment& wanted) const {
  Heap found;
  replay(wanted.process, [&](const Moment& moment, const Heap& heap) {
    if (moment.index == wanted.index) found = heap;
  });
  return found;
}

std::size_t Analysis::main_process(std::optional<std::int64_t> pid) const {
  std::optional<std::size_t> best;
  for (std::size_t process = 0; process < highest_.size(); ++process) {
    if (pid && recording_.processes[process].pid != *pid) continue;
    if (!best || peak_bytes(process) > peak_bytes(*best)) best = process;
  }
  if (pid && !best) {
    throw Error(fmt::format("the file has no process {}", *pid), "The report without --process lists them.",
                exit_status::kUsage);
  }
  return best.value_or(0);
}

Moment Analysis::find(const std::string& name, std::size_t process) const {
  const Moment* best = nullptr;
  const auto merit = [&](const Moment& moment) {
    return std::pair(moment.snapshot->name() == name, moment.process == process);
  };
  for (const Moment& moment : moments_) {
    if (moment.snapshot->name() != name && std::to_string(moment.index) != name) continue;
    if (best == nullptr || merit(moment) >= merit(*best)) best = &moment;
  }
  if (best != nullptr) return *best;

  constexpr std::size_t kNamesListed = 20;
  std::set<std::string_view> names;
  std::string list;
  for (const Moment& moment : moments_) {
    if (names.size() < kNamesListed && names.insert(moment.snapshot->name()).second) {
      list += fmt::format("{}, ", moment.snapshot->name());
    }
  }
  throw Error(fmt::format("the file has no snapshot called {}", name),
              moments_.empty() ? "It has none at all: record again."
                               : fmt::format("Choose from {}or a number up to {}.", list, moments_.size() - 1),
              exit_status::kUsage);
}

std::vector<SiteFigures> Analysis::sites_of(const Heap& heap) const {
  std::vector<SiteFigures> rows;
  rows.reserve(heap.sites.size());
  for (const auto& [site, sums] : heap.sites) rows.push_back({&sites_.all()[site], figures(sums)});
  std::stable_sort(rows.begin(), rows.end(), [](const SiteFigures& a, const SiteFigures& b) {
    return std::tie(a.figures.live.value, a.figures.allocated.value) >
           std::tie(b.figures.live.value, b.figures.allocated.value);
  });
  return rows;
}

// Peaks are chosen for being high, and by the exit a program may have tidied up.
bool Analysis::shows_growth(const Snapshot& snapshot) {
  return snapshot.kind == Kind::kInterval || snapshot.kind == Kind::kNamed;
}

std::vector<GrowingSite> Analysis::growing_sites(std::size_t process) const {
  std::vector<Nanoseconds> times;
  std::map<SiteId, std::vector<Level>> levels;
  replay(process, [&](const Moment& moment, const Heap& heap) {
    const Nanoseconds elapsed = moment.snapshot->elapsed;
    if (!shows_growth(*moment.snapshot) || (!times.empty() && elapsed <= times.back())) return;
    for (const auto& [site, sums] : heap.sites) {
      std::vector<Level>& own = levels[site];
      if (own.empty())
        std::ranges::transform(times, std::back_inserter(own), [](Nanoseconds before) { return Level{before}; });
      own.push_back({elapsed, figures(sums).live});
    }
    times.push_back(elapsed);
  });
  std::vector<GrowingSite> growing;
  for (const auto& [site, own] : levels) {
    if (const std::optional<Growth> growth = steady_growth(own)) growing.push_back({&sites_.all()[site], *growth});
  }
  std::stable_sort(growing.begin(), growing.end(),
                   [](const GrowingSite& a, const GrowingSite& b) { return a.growth.bytes > b.growth.bytes; });
  return growing;
}

Difference Analysis::difference(const Moment& from, const Moment& to) const {
  std::map<SiteId, std::pair<Figures, Figures>> both;
  for (const auto& [site, sums] : heap_at(from).sites) both[site].first = figures(sums);
  for (const auto& [site, sums] : heap_at(to).sites) both[site].second = figures(sums);
  Difference difference{from, to};
  for (const auto& [site, pair] : both) {
    const auto& [before, after] = pair;
    const SiteChange change{&sites_.all()[site], after.live.value - before.live.value,
                            after.live_blocks - before.live_blocks, after.allocated.value - before.allocated.value,
                            after.allocated_blocks - before.allocated_blocks};
    if (change.live_bytes != 0 || change.live_blocks != 0 || change.allocated_blocks != 0)
      difference.sites.push_back(change);
  }
  std::stable_sort(difference.sites.begin(), difference.sites.end(), [](const SiteChange& a, const SiteChange& b) {
    return std::abs(a.live_bytes) > std::abs(b.live_bytes);
  });
  return difference;
}

}  // namespace causal::heap
