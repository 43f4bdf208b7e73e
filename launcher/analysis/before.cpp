#include "analysis/before.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/delivery.h"
#include "profile/target.h"

namespace causal::analysis {
namespace {

struct Entry {
  const profile::KnownTarget* target;
  std::string file;
  int line;
  Entry* match = nullptr;
};

// Every target that was tried or sampled, by file and line: lines with no experiment still show how code has moved.
std::vector<Entry> entries_of(const Report& report) {
  std::map<std::string_view, const profile::KnownTarget*> targets;
  for (const SampleShare& sample : report.samples) targets.emplace(sample.target.location, &sample.target);
  for (const PointReport& point : report.points) {
    for (const RankedTarget& ranked : point.targets) targets.emplace(ranked.target.location, &ranked.target);
  }
  std::vector<Entry> entries;
  for (const auto& [location, target] : targets) {
    const profile::SourcePlace place = profile::source_place(*target);
    entries.push_back({target, place.file.empty() ? target->location : place.file, place.line.value_or(0)});
  }
  std::sort(entries.begin(), entries.end(),
            [](auto& a, auto& b) { return std::tie(a.file, a.line) < std::tie(b.file, b.line); });
  return entries;
}

std::size_t shared_suffix(std::string_view a, std::string_view b) {
  return std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
}

// An old file that is gone becomes the new file of its name whose path ends most like its own.
void follow_moved_files(std::vector<Entry>& before, const std::vector<Entry>& now) {
  std::set<std::string> old_files;
  for (const Entry& entry : before) old_files.insert(entry.file);
  std::map<std::string_view, std::set<std::string_view>> new_files;
  for (const Entry& entry : now) new_files[profile::base_name(entry.file)].insert(entry.file);
  for (Entry& entry : before) {
    const auto namesakes = new_files.find(profile::base_name(entry.file));
    if (namesakes == new_files.end()) continue;
    const std::string_view best =
        *std::max_element(namesakes->second.begin(), namesakes->second.end(),
                          [&](auto a, auto b) { return shared_suffix(a, entry.file) < shared_suffix(b, entry.file); });
    if (!old_files.contains(std::string(best))) entry.file = best;
  }
}

void join(Entry& a, Entry& b) {
  a.match = &b;
  b.match = &a;
}

// Joins, in order of lines, the unmatched entries of a file that have the same key. An empty key matches nothing.
// Where the two sides have unequal numbers of them, which is which is left to their neighbours.
template <typename Key>
void match_by(std::vector<Entry>& before, std::vector<Entry>& now, Key key_of) {
  std::map<std::pair<std::string, std::string>, std::array<std::vector<Entry*>, 2>> groups;
  for (std::vector<Entry>* side : {&before, &now}) {
    for (Entry& entry : *side) {
      const std::string key = entry.match == nullptr ? key_of(*entry.target) : "";
      if (!key.empty()) groups[{entry.file, key}].at(side == &now ? 1 : 0).push_back(&entry);
    }
  }
  for (const auto& [key, sides] : groups) {
    for (std::size_t i = 0; sides[0].size() == sides[1].size() && i < sides[0].size(); ++i)
      join(*sides[0][i], *sides[1][i]);
  }
}

// An edited line has moved as far as the matched line above it or below it, or not at all.
void match_by_neighbours(std::vector<Entry>& before, std::vector<Entry>& now) {
  std::map<std::pair<std::string_view, long>, Entry*> places;
  for (Entry& entry : before) places[{entry.file, entry.line}] = &entry;
  const auto sweep = [&](const auto& begin, const auto& end, bool needs_anchor) {
    const Entry* anchor = nullptr;
    for (auto entry = begin; entry != end; ++entry) {
      if (anchor != nullptr && anchor->file != entry->file) anchor = nullptr;
      if (entry->match != nullptr) anchor = &*entry;
      if (entry->match != nullptr || (needs_anchor && anchor == nullptr)) continue;
      const long moved = anchor != nullptr ? long{anchor->line} - anchor->match->line : 0;
      const auto old = places.find({entry->file, entry->line - moved});
      if (old == places.end() || old->second->match != nullptr) continue;
      const std::string& was = old->second->target->function;
      const std::string& is = entry->target->function;
      if (was == is || was.empty() || is.empty()) join(*old->second, *entry);
    }
  };
  sweep(now.begin(), now.end(), true);
  sweep(now.rbegin(), now.rend(), true);
  sweep(now.begin(), now.end(), false);
}

std::vector<Counterparts> match_targets(const Report& report, const Report& earlier) {
  std::vector<Entry> before = entries_of(earlier);
  std::vector<Entry> now = entries_of(report);
  follow_moved_files(before, now);
  match_by(before, now,
           [](const auto& target) { return target.text.empty() ? "" : target.function + '\n' + target.text; });
  match_by(before, now, [](const auto& target) { return target.text; });
  if (report.by == profile::TargetKind::kFunction)
    match_by(before, now, [](const auto& target) { return target.function; });
  match_by_neighbours(before, now);
  std::vector<Counterparts> pairs;
  pairs.reserve(now.size());
  for (const Entry& entry : now)
    pairs.push_back({entry.match != nullptr ? entry.match->target : nullptr, entry.target});
  for (const Entry& entry : before) {
    if (entry.match == nullptr) pairs.push_back({entry.target, nullptr});
  }
  return pairs;
}

// A point that is named after its line has moved with it.
const PointReport* earlier_point(const PointReport& point, const Report& earlier) {
  const auto file_of = [](const PointReport& one) {
    return std::string(profile::base_name(profile::source_place({.location = one.point.name}).file));
  };
  std::vector<const PointReport*> same_file;
  for (const PointReport& candidate : earlier.points) {
    if (candidate.point.kind != point.point.kind || candidate.host != point.host) continue;
    if (candidate.point.name == point.point.name) return &candidate;
    if (!file_of(point).empty() && file_of(candidate) == file_of(point)) same_file.push_back(&candidate);
  }
  return same_file.size() == 1 ? same_file.front() : nullptr;
}

}  // namespace

void attach_before(Report& report, const Report& earlier) {
  const std::vector<Counterparts> pairs = match_targets(report, earlier);
  std::map<std::string, std::string> was;  // From each location now to where it was.
  std::set<std::string> remaining;
  for (const auto& [before, now] : pairs) {
    if (before == nullptr || now == nullptr) continue;
    was[now->location] = before->location;
    remaining.insert(before->location);
  }
  for (PointReport& point : report.points) {
    const PointReport* old = earlier_point(point, earlier);
    if (old == nullptr) {
      report.notes.push_back(fmt::format("The baseline has no point like \"{}\" to compare with.", point.point.name));
      continue;
    }
    std::map<std::string_view, const Finding*> unclaimed;
    for (const RankedTarget& target : old->targets) unclaimed[target.target.location] = &target;
    for (RankedTarget& target : point.targets) {
      const auto location = was.find(target.target.location);
      if (location == was.end()) continue;
      if (const auto found = unclaimed.extract(location->second)) target.before = *found.mapped();
      target.untried_before = !target.before;
    }
    point.before = {old->baseline, {}, delivered_gain(point, *old), find_changes(point, *old, pairs)};
    for (const RankedTarget& target : old->targets) {
      const std::string& location = target.target.location;
      if (unclaimed.contains(location)) point.before->gone.push_back({target, remaining.contains(location)});
    }
  }
  for (const std::string& note : earlier.notes) report.notes.push_back("In the baseline: " + note);
}

}  // namespace causal::analysis
