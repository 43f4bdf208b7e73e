#include "profile/writer.h"

#include <fmt/format.h>

#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <map>
#include <random>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "profile/append_file.h"
#include "profile/names.h"
#include "profile/reader.h"
#include "profile/syntax.h"
#include "profile/target.h"

namespace causal::profile {
namespace {

std::string new_run_id() {
  std::random_device random;
  return fmt::format("{:08x}{:04x}", random(), random() & 0xffffU);
}

std::int64_t whole(std::uint64_t count) { return static_cast<std::int64_t>(count); }

std::vector<std::int64_t> counts_of(const ByPoint& times) {
  std::vector<std::int64_t> counts;
  for (const Nanoseconds time : times) counts.push_back(time.count());
  return counts;
}

double ratio(Nanoseconds part, Nanoseconds all) {
  return all.count() > 0 ? static_cast<double>(part.count()) / static_cast<double>(all.count()) : 0;
}

std::string spelled_location(const Target& target) {
  return std::string(target.kind == TargetKind::kCall ? kCallPrefix : "") + target.location;
}

}  // namespace

struct Writer::State {
  State(const std::string& file_path, Format file_format) : path(file_path), file(file_path), format(file_format) {}

  RecordBuilder record(std::string_view type) const { return {format, type}; }
  std::string_view run() const { return run_ids.empty() ? std::string_view() : run_ids.back(); }

  // Coz's viewer warns at unknown types, so what it has no record for travels on a runtime record that adds no time.
  template <typename Fill>
  std::string aside(Fill fill) const {
    RecordBuilder builder = record("runtime");
    fill(builder.text("run", run()));
    return builder.integer("time", 0).line();
  }

  // Lists of triples, in records that stay short.
  std::string triples(std::string_view key, const std::vector<std::int64_t>& numbers) const {
    constexpr std::ptrdiff_t kMostNumbers = 3000;
    std::string lines;
    for (auto from = numbers.begin(); from != numbers.end();) {
      const auto to = from + std::min(kMostNumbers, numbers.end() - from);
      lines += aside([&](RecordBuilder& builder) { builder.integers(key, {std::exchange(from, to), to}); });
    }
    return lines;
  }

  // What does not change about a target is written once in a run.
  void add_once(RecordBuilder& builder, const Target& target, std::string_view key, const std::string& value) {
    std::string& written = described[{target.kind, target.location, key}];
    if (written != value) builder.text(key, value);
    written = value;
  }

  void add_target(RecordBuilder& builder, const Target& target) {
    builder.text("run", run());
    if (target.kind != TargetKind::kLine) builder.text("kind", name_of(target.kind));
    add_once(builder, target, "function", target.function);
  }

  // Coz reads the older format's numbers as integers. What rounding loses is carried to the next experiment that
  // Coz will pool with this one. Such a field comes last, so a torn line lacks it or has all the exact ones.
  std::string end_with(RecordBuilder& builder, const Experiment& experiment, const std::string& point,
                       std::string_view key, double value) {
    if (format == Format::kJsonLines) return builder.real(key, value).line();
    double& owed = remainders[{spelled_location(experiment.selected), experiment.speedup, point, key}];
    const std::int64_t rounded = std::max<std::int64_t>(0, std::llround(value + owed));
    owed += value - static_cast<double>(rounded);
    return builder.integer(key, rounded).line();
  }

  void append(const std::string& lines) {
    if (!failure.empty()) return;
    if (const int error = file.append(lines); error != 0) {
      failure = fmt::format("cannot write the profile {}: {}", path,
                            error == EAGAIN ? "its reader has stopped reading" : std::strerror(error));
    }
  }

  std::string path;
  AppendFile file;
  Format format;
  std::vector<std::string> run_ids;
  std::string failure;
  std::size_t written_frames = 0;
  std::vector<Node> written_nodes{1};
  std::size_t written_waits = 0;
  std::map<TargetId, std::int64_t> target_numbers;
  std::map<std::tuple<TargetKind, std::string, std::string_view>, std::string> described;
  std::map<std::tuple<std::string, double, std::string, std::string_view>, double> remainders;
};

Writer::Writer(const std::string& path, Format format) : state_(std::make_unique<State>(path, format)) {
  if (!can_be_read_back()) return;
  std::ifstream existing(path, std::ios::binary);
  if (!begins_as_profile(existing)) {
    throw Error(fmt::format("{} exists and is not a profile, so it was left alone", path),
                "Name another file with -o FILE, or remove this one.");
  }
}

Writer::~Writer() = default;

void Writer::write(const Startup& startup) {
  state_->run_ids.push_back(new_run_id());
  state_->described.clear();
  state_->written_frames = state_->written_waits = 0;
  state_->target_numbers.clear();
  state_->written_nodes.assign(1, {});
  RecordBuilder record = state_->record("startup");
  record.integer("time", startup.time.count()).integer("version", kFormatVersion).text("run", state_->run());
  record.texts("command", startup.command).text("directory", startup.directory).text("host", startup.host);
  record.text("machine", startup.machine).text("sampler", startup.sampler);
  record.text("label", startup.label);
  if (startup.rank) record.integer("rank", *startup.rank);
  if (startup.ranks) record.integer("ranks", *startup.ranks);
  state_->append(record.line());
}

void Writer::write(const Experiment& experiment) {
  RecordBuilder head = state_->record("experiment");
  head.text("mark", name_of(experiment.mark));  // First, so that a torn line cannot pass for an unmarked one.
  head.text("selected", spelled_location(experiment.selected)).real("speedup", experiment.speedup);
  head.integer("duration", experiment.duration.count()).integer("selected_samples", whole(experiment.selected_samples));
  head.integer("selected_time", experiment.selected_time.count()).integer("start", experiment.start.count());
  if (experiment.block > 0) head.integer("block", experiment.block);
  if (experiment.doublings > 0) head.integer("doublings", experiment.doublings);
  state_->add_target(head, experiment.selected);
  std::string lines = head.line();
  for (const Throughput& point : experiment.throughput) {
    RecordBuilder record = state_->record("throughput-point");
    record.text("name", point.name).integer("visits", whole(point.visits)).integer("span", point.span.count());
    if (point.paced_span.count() > 0) record.integer("paced_span", point.paced_span.count());
    lines += state_->end_with(record, experiment, point.name, "delta",
                              static_cast<double>(point.visits) * ratio(experiment.duration, point.span));
  }
  for (const Latency& point : experiment.latency) {
    std::vector<std::int64_t> histogram;
    for (const LatencyBucket& bucket : point.histogram) {
      histogram.insert(histogram.end(), {bucket.latency.count(), whole(bucket.count)});
    }
    RecordBuilder record = state_->record("latency-point");
    record.text("name", point.name).integer("arrivals", whole(point.arrivals));
    record.integer("departures", whole(point.departures)).integer("total", point.total.count());
    record.integers("histogram", histogram);
    lines += state_->end_with(record, experiment, point.name, "difference", ratio(point.total, experiment.duration));
  }
  state_->append(lines);
}

void Writer::write(const Slowdown& slowdown, Mark mark, const Profile& profile) {
  std::string lines;
  const auto number_of = [&](TargetId target) {
    const auto [entry, is_new] = state_->target_numbers.try_emplace(target, std::ssize(state_->target_numbers) + 1);
    if (!is_new) return entry->second;
    RecordBuilder record = state_->record("runtime");
    record.integer("target", entry->second).text("location", spelled_location(profile[target]));
    state_->add_target(record, profile[target]);
    lines += record.integer("time", 0).line();
    return entry->second;
  };
  const std::vector<WaitPlace>& waits = profile.runs.back().waits;
  for (std::size_t& id = state_->written_waits; id < waits.size(); ++id) {
    lines += state_->aside([&](RecordBuilder& record) {
      record.integer("wait", whole(id)).text("thread", waits[id].thread).text("location", waits[id].location);
      record.text("call", waits[id].call).text("text", waits[id].text);
    });
  }
  const auto time_of = [&](double share) {
    return std::llround(share * static_cast<double>(slowdown.duration.count()));
  };
  std::vector<std::string> names;
  std::vector<std::int64_t> pattern, visits, spans, working, waiting;
  for (const auto& [target, is_slowed] : slowdown.pattern) pattern.push_back(number_of(target) * (is_slowed ? 1 : -1));
  for (const Measurement& seen : slowdown.measurements) {
    names.push_back(profile[seen.point].name);
    visits.push_back(std::llround(seen.work));
    spans.push_back(std::llround(seen.time));
  }
  for (const auto& [thread, share] : slowdown.working)
    working.insert(working.end(), {number_of(thread), time_of(share)});
  for (const auto& [place, share] : slowdown.waiting) waiting.insert(waiting.end(), {whole(place), time_of(share)});
  state_->append(lines + state_->aside([&](RecordBuilder& record) {
    record.real("slowdown", slowdown.dose).text("mark", name_of(mark)).integer("block", slowdown.block);
    if (slowdown.is_spell) record.integer("spell", 1);
    if (slowdown.role != Slowdown::Role::kOfPair)
      record.integer(slowdown.role == Slowdown::Role::kControl ? "control" : "relative", 1);
    if (slowdown.doublings > 0) record.integer("doublings", slowdown.doublings);
    record.integer("start", slowdown.start.count()).integer("duration", slowdown.duration.count());
    record.integers("pattern", pattern).integer("held", time_of(slowdown.held));
    record.texts("names", names).integers("visits", visits).integers("spans", spans);
    record.integers("working", working).integers("waiting", waiting);
  }));
}

void Writer::write(const std::vector<Samples>& samples, const Runtime& runtime) {
  std::string lines;
  for (const Samples& entry : samples) {
    RecordBuilder record = state_->record("samples");
    record.text("location", spelled_location(entry.target));
    state_->add_target(record, entry.target);
    state_->add_once(record, entry.target, "text", entry.text);
    state_->add_once(record, entry.target, "file_hash", entry.file_hash);
    record.integer("time", entry.time.count()).integers("baseline_time", counts_of(entry.baseline_time));
    if (entry.waited) record.integer("waited", entry.waited->count());
    if (entry.too_long.count() > 0) record.integer("too_long", entry.too_long.count());
    lines += record.integer("count", whole(entry.count)).line();
  }
  RecordBuilder record = state_->record("runtime");
  record.text("run", state_->run()).texts("points", runtime.points).integers("baselines", counts_of(runtime.baselines));
  record.integers("in_blocks", counts_of(runtime.in_blocks))
      .integers("visits", {runtime.visits.begin(), runtime.visits.end()});
  record.integer("sampled", runtime.sampled.count()).integer("unattributed", runtime.unattributed.count());
  if (runtime.rested.count() > 0) record.integer("rested", runtime.rested.count());
  state_->append(lines + record.integer("time", runtime.time.count()).line());
}

void Writer::write(const Note& note) {
  state_->append(state_->aside([&](RecordBuilder& record) {
    record.text("note", note.id).text("cause", note.cause).text("remedy", note.remedy);
  }));
}

void Writer::write(const Binary& binary) {
  state_->append(state_->aside(
      [&](RecordBuilder& record) { record.text("binary", binary.path).text("build_id", binary.build_id); }));
}

void Writer::write(const std::vector<Unattributed>& places) {
  std::string lines;
  for (const Unattributed& place : places) {
    lines += state_->aside([&](RecordBuilder& record) {
      record.text("reason", name_of(place.reason)).text("process", place.process).text("binary", place.binary);
      record.text("function", place.function).integer("spent", place.time.count());
    });
  }
  if (!lines.empty()) state_->append(lines);
}

void Writer::write(const PointChoice& choice) {
  state_->append(state_->aside([&](RecordBuilder& record) {
    record.text("chosen", choice.point)
        .integer("start", choice.start.count())
        .integer("duration", choice.duration.count());
  }));
}

void Writer::write(const Spending& spending) {
  state_->append(state_->aside([&](RecordBuilder& record) {
    record.real("budget", spending.budget)
        .real("lost", spending.lost)
        .integer("measured", spending.is_measured ? 1 : 0);
  }));
}

void Writer::write(const Stacks& stacks) {
  std::string lines;
  for (std::size_t& id = state_->written_frames; id < stacks.frames.size(); ++id) {
    lines += state_->aside([&](RecordBuilder& record) {
      const Frame& frame = stacks.frames[id];
      record.integer("frame", whole(id)).text("role", kRoleNames.at(static_cast<std::size_t>(frame.role)));
      record.text("function", frame.function).text("file", frame.file).text("binary", frame.binary);
      if (frame.line != 0) record.integer("line", frame.line);
      if (frame.inlined) record.integer("inlined", 1);
    });
  }
  std::vector<std::int64_t> nodes;
  std::vector<std::int64_t> times;
  for (NodeId id = 1; id < stacks.nodes.size(); ++id) {
    const Node& node = stacks.nodes[id];
    const bool is_new = id >= state_->written_nodes.size();
    const Node before = is_new ? Node{} : state_->written_nodes[id];
    if (is_new) nodes.insert(nodes.end(), {id, node.caller, node.frame});
    if (node.time > before.time)
      times.insert(times.end(), {id, (node.time - before.time).count(), (node.waited - before.waited).count()});
  }
  state_->written_nodes = stacks.nodes;
  lines += state_->triples("nodes", nodes) + state_->triples("stacks", times);
  if (!lines.empty()) state_->append(lines);
}

const std::string& Writer::failure() const { return state_->failure; }
const std::vector<std::string>& Writer::run_ids() const { return state_->run_ids; }
bool Writer::can_be_read_back() const { return state_->file.is_regular(); }

}  // namespace causal::profile
