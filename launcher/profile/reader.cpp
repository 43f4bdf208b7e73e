#include "profile/reader.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "profile/lines.h"
#include "profile/names.h"
#include "profile/record_type.h"
#include "profile/slowdown_reader.h"
#include "profile/stack_reader.h"
#include "profile/syntax.h"
#include "profile/target.h"

namespace causal::profile {
namespace {

constexpr Nanoseconds kCozPeriod = std::chrono::milliseconds(1);
constexpr double kLongestTime = 1e17;  // Three years. Coz's durations that wrapped below zero are far above it.
constexpr double kLargestCount = 1e15;
constexpr double kLatestDate = 8e18;
constexpr std::size_t kMostLinesListed = 5;
constexpr std::size_t kMostLinesBeforeARecord = 100;

Nanoseconds as_time(long double value, double most = kLongestTime) {
  return Nanoseconds(static_cast<std::int64_t>(std::clamp<long double>(value, 0, most)));
}

void accumulate(Nanoseconds& total, Nanoseconds more) { total = as_time((total + more).count()); }

void accumulate(std::optional<Nanoseconds>& total, Nanoseconds more) {
  total = as_time((total.value_or(Nanoseconds{}) + more).count());
}

void accumulate(ByPoint& totals, const std::vector<double>& more) {
  totals.resize(std::max(totals.size(), more.size()));
  for (std::size_t i = 0; i < more.size(); ++i) accumulate(totals[i], as_time(more[i]));
}

[[noreturn]] void refuse(const std::string& name) {
  throw Error(fmt::format("{} is not a profile", name),
              "Name a file that `causal run` or Coz wrote, such as profile.jsonl or profile.coz.\n"
              "If it is compressed or not in UTF-8, pipe it through zcat or iconv: zcat FILE | causal report -i -");
}

Nanoseconds part_of(Nanoseconds time, double share) { return as_time(static_cast<long double>(time.count()) * share); }

}  // namespace

class Reader::Assembler {
 public:
  Assembler(std::vector<std::string> only_runs, Window window)
      : only_runs_(only_runs.begin(), only_runs.end()), window_(window) {}

  // False if this file was read before, by whatever path.
  bool is_new(const struct stat& status) { return files_.emplace(status.st_dev, status.st_ino).second; }

  void read(std::istream& stream, const std::string& name) {
    file_ = {.name = name, .number = file_.number + 1};
    Lines lines(stream, name);
    bool blank = true;
    bool recognised = false;
    while (const std::optional<std::string_view> line = lines.next()) {
      blank = false;
      file_.line = lines.number();
      const RecordType type = record_.parse(*line) ? classify(record_) : RecordType::kIncomplete;
      recognised = recognised || is_whole(type) || is_torn_startup(*line);
      if (!recognised && file_.damaged.count + file_.unknown.count > kMostLinesBeforeARecord) break;
      take(type);
    }
    if (!recognised && !blank) refuse(name);
    file_.damaged.report("damaged record was", "damaged records were", name, profile_);
    file_.unknown.report("record of an unknown type was", "records of unknown types were", name, profile_);
    file_.impossible.report("experiment had an impossible duration and was",
                            "experiments had impossible durations and were", name, profile_);
    file_.repeated.report("run that had been read already was", "runs that had been read already were", name, profile_);
  }

  Profile finish() {
    for (Run& run : profile_.runs) {
      const auto is_outside = [&](const auto& slice) {
        return window_.share_of(slice.start, slice.start + slice.duration) < 1;
      };
      std::erase_if(run.slices, is_outside);
      std::erase_if(run.slowdowns, is_outside);
    }
    return std::move(profile_);
  }

 private:
  // The lines of one file that were skipped for one reason.
  struct Skipped {
    std::size_t count = 0;
    std::string lines;

    void add(std::size_t line) {
      if (++count <= kMostLinesListed) lines += fmt::format("{}{}", count > 1 ? ", " : "", line);
    }

    void report(std::string_view one, std::string_view many, const std::string& file, Profile& profile) const {
      if (count == 0) return;
      const std::string more = count > kMostLinesListed ? fmt::format(" and {} more", count - kMostLinesListed) : "";
      profile.notes.push_back(fmt::format("{} {} skipped: line{} {}{} of {}.", count, count == 1 ? one : many,
                                          count == 1 ? "" : "s", lines, more, file));
    }
  };

  // kLost: the points that follow belong to an experiment that was skipped, and noted or unwanted.
  enum class Owner { kNone, kLost, kSlice };

  struct File {
    std::string name;
    std::size_t number = 0;
    std::size_t line = 0;
    std::optional<std::size_t> coz_run;
    std::set<std::string, std::less<>> repeated_runs;
    Owner owner = Owner::kNone;
    std::size_t owning_run = 0;
    Skipped damaged, unknown, impossible, repeated;
  };

  void take(RecordType type) {
    if (type == RecordType::kUnknown) return file_.unknown.add(file_.line);
    if (type == RecordType::kThroughput || type == RecordType::kLatency) return take_point(type);
    // A damaged line may have been an experiment, so the points after it must not go to the one before.
    file_.owner = Owner::kLost;
    if (type == RecordType::kIncomplete) return file_.damaged.add(file_.line);
    if (type == RecordType::kStartup) return take_startup();
    Run* run = type == RecordType::kEnd ? nullptr : current_run();
    if (run == nullptr) return;
    if (type == RecordType::kExperiment) return take_experiment(*run);
    if (type == RecordType::kSamples) return take_samples(*run);
    take_runtime(*run);
  }

  // The run that the record belongs to, begun here if its startup record was lost. Null if it is not wanted.
  Run* current_run() {
    const std::string_view id = record_.text("run");
    if ((!only_runs_.empty() && !only_runs_.contains(id)) || file_.repeated_runs.contains(id)) return nullptr;
    const std::size_t next = profile_.runs.size();
    if (id.empty() && !file_.coz_run) file_.coz_run = next;
    const std::size_t index =
        id.empty() ? file_.coz_run.value_or(next) : runs_.try_emplace(std::string(id), next).first->second;
    if (index == next) profile_.runs.push_back({.from_coz = id.empty(), .input = file_.number});
    return &profile_.runs[index];
  }

  void take_startup() {
    if (record_.number("version").value_or(0) > kFormatVersion) {
      throw Error(fmt::format("line {} of {} begins a run in a newer format than version {}", file_.line, file_.name,
                              kFormatVersion),
                  "Read it with the version of causal that wrote it, or a later one.");
    }
    const std::string id(record_.text("run"));
    if (id.empty()) file_.coz_run.reset();
    if (runs_.contains(id)) {
      file_.repeated_runs.insert(id);
      file_.repeated.add(file_.line);
    }
    Run* run = current_run();
    if (run == nullptr) return;
    run->startup = {as_time(record_.number("time").value_or(0), kLatestDate),
                    record_.texts("command"),
                    std::string(record_.text("directory")),
                    std::string(record_.text("host")),
                    std::string(record_.text("machine")),
                    std::string(record_.text("sampler"))};
    run->startup.label = record_.text("label");
    if (record_.has("rank")) run->startup.rank = static_cast<int>(std::min(count("rank"), 1e9));
    if (record_.has("ranks")) run->startup.ranks = static_cast<int>(std::min(count("ranks"), 1e9));
  }

  void take_experiment(Run& run) {
    const long double duration = record_.number("duration").value_or(0);
    const long double speedup = record_.number("speedup").value_or(0);
    if (duration < 1 || duration > kLongestTime) return file_.impossible.add(file_.line);
    if (speedup < 0 || speedup > 1) return file_.damaged.add(file_.line);
    const std::optional<TargetId> target = take_target("selected", run);
    if (!target || take_mark(run)) return;
    const std::size_t block_of_neighbours = run.slices.size() / 3 + 1;
    Slice slice{*target,
                std::round(static_cast<double>(speedup) * 1e6) / 1e6,
                time("start"),
                as_time(duration),
                count("selected_samples"),
                time("selected_time"),
                static_cast<std::uint32_t>(record_.has("block") ? std::min(count("block"), 4e9)
                                                                : static_cast<double>(block_of_neighbours)),
                static_cast<int>(std::min(count("doublings"), 64.0))};
    if (run.from_coz) slice.selected_time = as_time(slice.selected_samples * kCozPeriod.count());
    if (!record_.has("start") && !run.slices.empty()) {
      slice.start = as_time((run.slices.back().start + run.slices.back().duration).count());
    }
    run.slices.push_back(std::move(slice));
    file_.owner = Owner::kSlice;
    file_.owning_run = index_of(run);
  }

  // True if the slice has one.
  bool take_mark(Run& run) const {
    const std::string_view mark = record_.text("mark");
    if (!mark.empty() && window_.share_of(time("start"), time("start")) > 0) ++run.marked[std::string(mark)];
    return !mark.empty();
  }

  void take_slowdown(Run& run) {
    if (take_mark(run)) return;
    std::optional<Slowdown> slowdown = slowdown_readers_[index_of(run)].read(
        record_, [&](std::string_view name) { return point_named(PointKind::kThroughput, name); });
    slowdown ? run.slowdowns.push_back(std::move(*slowdown)) : file_.damaged.add(file_.line);
  }

  PointId point_named(PointKind kind, std::string_view name) {
    const auto [entry, added] = points_.try_emplace(key(kind, name), PointId(points_.size()));
    if (added) profile_.points.push_back({std::string(name), kind});
    return entry->second;
  }

  void take_point(RecordType type) {
    if (file_.owner == Owner::kNone) file_.damaged.add(file_.line);
    if (file_.owner != Owner::kSlice) return;
    Slice& slice = profile_.runs[file_.owning_run].slices.back();
    const auto duration = static_cast<double>(slice.duration.count());
    const auto exact = [&](std::string_view key) { return static_cast<double>(time(key).count()); };
    Measurement seen;
    if (type == RecordType::kThroughput) {
      seen = record_.has("span") ? Measurement{{}, count("visits"), exact("span"), exact("paced_span")}
                                 : Measurement{{}, count("delta"), duration};
      if (seen.time == 0) return;
    } else if (record_.has("total")) {
      seen = {{}, count("departures"), exact("total"), 0, histogram()};
    } else {
      seen = {{}, count("arrivals"), count("difference") * duration};  // Little's law.
    }
    // Coz's counters are unsigned, and wrap when a point is left more often than it is entered.
    for (const std::string_view key : {"delta", "arrivals", "difference"}) {
      const long double value = record_.number(key).value_or(0);
      if (value < 0 || value > kLargestCount) return file_.damaged.add(file_.line);
    }
    const PointKind kind = type == RecordType::kLatency ? PointKind::kLatency : PointKind::kThroughput;
    seen.point = point_named(kind, record_.text("name"));
    slice.measurements.push_back(std::move(seen));
  }

  // Coz writes totals so far, which cannot be cut to a window. We write increments, then the time that they cover.
  void take_samples(Run& run) {
    const std::optional<TargetId> target = take_target("location", run);
    if (!target) return;
    if (run.from_coz) {
      const Nanoseconds all = as_time(count("count") * kCozPeriod.count());
      if (window_.is_whole_run()) run.samples[*target] = {count("count"), all, {all}};
      return;
    }
    SampleTotals& totals = (window_.is_whole_run() ? run.samples : untimed_samples_[index_of(run)])[*target];
    totals.count += count("count");
    accumulate(totals.time, time("time"));
    if (record_.has("waited")) accumulate(totals.waited, time("waited"));
    accumulate(totals.too_long, time("too_long"));
    accumulate(totals.baseline_time, record_.numbers("baseline_time"));
  }

  void take_runtime(Run& run) {
    if (run.from_coz) {
      run.runtime = {time("time"), {time("time")}};
      return;
    }
    if (record_.has("note") || record_.has("cause")) return take_note(run);
    if (StackReader::is_for_stacks(record_)) {
      stack_readers_[index_of(run)].take(record_, last_share(run), run.stacks);
    } else if (record_.has("slowdown")) {
      take_slowdown(run);
    } else if (record_.has("target")) {
      if (const auto target = take_target("location", run))
        slowdown_readers_[index_of(run)].take_target(record_, *target);
    } else if (record_.has("wait")) {
      slowdown_readers_[index_of(run)].take_wait(record_, run.waits);
    } else if (record_.has("build_id")) {
      run.build_ids[std::string(record_.text("binary"))].emplace(record_.text("build_id"));
    } else if (record_.has("chosen")) {
      run.choices.push_back({std::string(record_.text("chosen")), time("start"), time("duration")});
    } else if (record_.has("budget")) {
      run.spending = {std::min(count("budget"), 1.0), std::min(count("lost"), 1.0), count("measured") > 0};
    } else if (record_.has("reason")) {
      take_unattributed(run);
    } else {
      take_increment(run);
    }
  }

  // One that straddles an end of the window counts in part towards the shares of samples. It is kept out of the
  // baselines' times, where the code of another phase would bend the phase correction.
  void take_increment(Run& run) {
    const Nanoseconds start = run.runtime.time;
    accumulate(run.runtime.time, time("time"));
    const double share = last_shares_[index_of(run)] = window_.share_of(start, run.runtime.time);
    if (share == 1) {
      accumulate(run.runtime.baselines, record_.numbers("baselines"));
      accumulate(run.runtime.in_blocks, record_.numbers("in_blocks"));
      const std::vector<double> visits = record_.numbers("visits");
      run.runtime.visits.resize(std::max(run.runtime.visits.size(), visits.size()));
      for (std::size_t i = 0; i < visits.size(); ++i)
        run.runtime.visits[i] += std::clamp(visits[i], 0.0, kLargestCount);
    }
    if (record_.has("points")) run.runtime.points = record_.texts("points");
    accumulate(run.sampling_time, part_of(time("time") - time("rested"), share));
    accumulate(run.runtime.sampled, part_of(time("sampled"), share));
    accumulate(run.runtime.unattributed, part_of(time("unattributed"), share));
    for (const auto& [target, more] : std::exchange(untimed_samples_[index_of(run)], {})) {
      SampleTotals& totals = run.samples[target];
      totals.count += more.count * share;
      accumulate(totals.time, part_of(more.time, share));
      if (more.waited) accumulate(totals.waited, part_of(*more.waited, share));
      accumulate(totals.too_long, part_of(more.too_long, share));
      totals.baseline_time.resize(std::max(totals.baseline_time.size(), more.baseline_time.size()));
      for (std::size_t i = 0; share == 1 && i < more.baseline_time.size(); ++i)
        accumulate(totals.baseline_time[i], more.baseline_time[i]);
    }
  }

  // Stacks and unattributed time cover the same time as the increment before them.
  double last_share(const Run& run) { return window_.is_whole_run() ? 1 : last_shares_[index_of(run)]; }

  void take_unattributed(Run& run) {
    const double share = last_share(run);
    const UnattributedPlace place(record_.text("process"), record_.text("binary"), record_.text("function"),
                                  reason_named(record_.text("reason")));
    if (share > 0) accumulate(run.unattributed[place], part_of(time("spent"), share));
  }

  void take_note(Run& run) const {
    Note note{std::string(record_.text("note")), std::string(record_.text("cause")),
              std::string(record_.text("remedy"))};
    std::erase_if(run.notes, [&](const Note& earlier) { return earlier.id == note.id; });
    if (!note.cause.empty()) run.notes.push_back(std::move(note));
  }

  std::optional<TargetId> take_target(std::string_view location_key, Run& run) {
    const std::optional<TargetKind> kind =
        record_.has("kind") ? target_kind_named(record_.text("kind")) : TargetKind::kLine;
    if (!kind) {
      file_.unknown.add(file_.line);
      return std::nullopt;
    }
    std::string_view location = record_.text(location_key);
    if (kind == TargetKind::kCall && location.starts_with(kCallPrefix)) location.remove_prefix(kCallPrefix.size());
    const auto [entry, added] = targets_.try_emplace(key(*kind, location), TargetId(targets_.size()));
    if (added) profile_.targets.push_back({{*kind, std::string(location)}});
    if (record_.has("function") || record_.has("text") || record_.has("file_hash")) {
      describe(profile_.targets[static_cast<std::size_t>(entry->second)]);
      describe(run.described.try_emplace(entry->second, KnownTarget{{*kind, std::string(location)}}).first->second);
    }
    return entry->second;
  }

  void describe(KnownTarget& target) const {
    if (record_.has("function")) target.function = record_.text("function");
    if (record_.has("text")) target.text = record_.text("text");
    if (record_.has("file_hash")) target.file_hash = record_.text("file_hash");
  }

  std::size_t index_of(const Run& run) const { return &run - profile_.runs.data(); }

  std::vector<LatencyBucket> histogram() const {
    const std::vector<double> numbers = record_.numbers("histogram");
    std::vector<LatencyBucket> buckets;
    buckets.reserve(numbers.size() / 2);
    for (std::size_t i = 0; i + 1 < numbers.size(); i += 2) {
      buckets.push_back(
          {as_time(numbers[i]), static_cast<std::uint64_t>(std::clamp(numbers[i + 1], 0.0, kLargestCount))});
    }
    return buckets;
  }

  template <typename Kind>
  const std::string& key(Kind kind, std::string_view name) {
    return key_.assign(1, static_cast<char>(kind)).append(name);
  }

  Nanoseconds time(std::string_view key) const { return as_time(record_.number(key).value_or(0)); }

  // A count too small to be meant reads as none, so that no cost overflows.
  double count(std::string_view key) const {
    const long double value = record_.number(key).value_or(0);
    return value < 1e-9 ? 0 : static_cast<double>(std::min<long double>(value, kLargestCount));
  }

  std::set<std::string, std::less<>> only_runs_;
  Window window_;
  std::set<std::pair<dev_t, ino_t>> files_;
  Profile profile_;
  std::unordered_map<std::string, std::size_t> runs_;
  std::unordered_map<std::string, TargetId> targets_;
  std::unordered_map<std::string, PointId> points_;
  std::map<std::size_t, std::map<TargetId, SampleTotals>> untimed_samples_;  // By run, until their runtime record.
  std::map<std::size_t, double> last_shares_;               // By run: how much of its last increment was in the window.
  std::map<std::size_t, StackReader> stack_readers_;        // By run.
  std::map<std::size_t, SlowdownReader> slowdown_readers_;  // By run.
  File file_;
  ParsedRecord record_;
  std::string key_;
};

Reader::Reader(std::vector<std::string> only_runs, Window window)
    : assembler_(std::make_unique<Assembler>(std::move(only_runs), window)) {}
Reader::~Reader() = default;

void Reader::read_file(const std::string& path) {
  const std::string source = path == "-" ? "/dev/stdin" : path;
  std::ifstream stream(source, std::ios::binary);
  struct stat status {};
  if (!stream || stat(source.c_str(), &status) != 0) {
    const int error = errno;
    throw Error(fmt::format("cannot read {}: {}", path, std::strerror(error)),
                error == ENOENT ? "Make a profile with `causal run --- PROGRAM`, or name another with -i FILE."
                                : "Check the file's path and permissions.");
  }
  if (S_ISDIR(status.st_mode)) throw Error(fmt::format("{} is a directory", path), "Name the profiles in it.");
  if (assembler_->is_new(status)) read(stream, path == "-" ? "standard input" : path);
}

void Reader::read(std::istream& stream, const std::string& name) { assembler_->read(stream, name); }

Profile Reader::finish() && { return assembler_->finish(); }

}  // namespace causal::profile
