#include "tools/bench/recorder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"

namespace causal::bench {
namespace {

constexpr int kShellTrials = 50;
constexpr std::size_t kMostPadding = 4096;
constexpr int kSignalStatus = 128;  // As a shell has it: this and the signal's number.

double seconds(std::chrono::nanoseconds span) { return std::chrono::duration<double>(span).count(); }

counters::Plan plan_for(const std::vector<counters::Event>& extra_events) {
  std::vector<counters::Group> groups(1);
  for (const auto& [name, config] : kHardwareEvents)
    groups[0].push_back(counters::make_event(name, {PERF_TYPE_HARDWARE, config}));
  for (const counters::Event& event : extra_events) groups.push_back({event});
  return counters::Plan(groups);
}

int shell_status(process::Exit exit) { return exit.signal != 0 ? kSignalStatus + exit.signal : exit.code; }

Error failure(std::string_view role, const Step& step, const Run& run, std::string_view advice) {
  const std::string ending = run.exit.signal != 0
                                 ? fmt::format("died of signal {} ({})", run.exit.signal, strsignal(run.exit.signal))
                                 : fmt::format("exited with status {}", run.exit.code);
  std::string errors = run.errors.empty() ? "" : "Its standard error:\n" + run.errors;
  if (!errors.empty() && !errors.ends_with('\n')) errors += '\n';
  return {fmt::format("the {} `{}` {}", role, step.text, ending), errors.append(advice)};
}

Job in_iteration(Job job, const std::string& iteration) {
  if (!iteration.empty()) job.launch.settings.push_back("HYPERFINE_ITERATION=" + iteration);
  return job;
}

}  // namespace

Recorder::Recorder(const Benchmark& benchmark)
    : benchmark_(benchmark),
      plan_(plan_for(benchmark.extra_events)),
      inputs_(benchmark.candidates),
      outputs_(benchmark.candidates) {
  if (benchmark.counts_progress_points || !benchmark.places.empty()) points_.emplace();
  if (!benchmark.places.empty()) {
    places_.emplace(benchmark.places, benchmark.candidates.size());
    points_->announce_processes_to(places_->socket_name());
    runner_.watch(places_->listener(), [this] { places_->admit_process(); });
  }
  if (benchmark.empty_shell) measure_shell(*benchmark.empty_shell);
}

void Recorder::measure_shell(const Job& empty_shell) {
  Result shell;
  for (int trial = 0; trial < kShellTrials && !interrupted(); ++trial) {
    const Run run = runner_.run(empty_shell, plan_);
    if (shell_status(run.exit) != 0 && !interrupted()) {
      throw failure("shell", {empty_shell.launch.path}, run, "Give --shell a shell that takes -c.");
    }
    record(run, shell);
  }
  for (const Metric& metric : shell.metrics) {
    if (metric.values.empty() || metric.name == kPeakMemory) continue;
    const Summary summary = summarise(metric.values);
    // The kernel gives all of so short a run to one mode or the other, so those times have no useful median.
    shell_costs_[metric.name] = metric.name == kUserTime || metric.name == kSystemTime ? summary.mean : summary.median;
  }
}

void Recorder::warm_up(const Candidate& candidate, std::size_t number) {
  Result unused;
  run_once(candidate, fmt::format("warmup-{}", number), unused);
}

void Recorder::measure(const Candidate& candidate, Result& result) {
  run_once(candidate, std::to_string(result.attempts()), result);
}

void Recorder::run_hook(std::string_view role, const std::optional<Step>& step, std::string_view advice,
                        const std::string& iteration) {
  if (!step) return;
  Job job = in_iteration(step->job, iteration);
  if (places_ && points_)
    std::ranges::copy(points_->settings({}), std::back_inserter(job.launch.settings));  // It may start a server.
  const Run run = runner_.run(job, no_events_);
  if (shell_status(run.exit) != 0 && !interrupted()) throw failure(role, *step, run, advice);
}

void Recorder::run_once(const Candidate& candidate, const std::string& iteration, Result& result) {
  if (!interrupted()) run_hook("prepare command", candidate.prepare, kHookAdvice, iteration);
  if (interrupted()) return;
  Job job = in_iteration(candidate.command.job, iteration);
  // The environment's size sets the stack's alignment, which would otherwise favour one command in every run.
  job.launch.settings.push_back("CAUSAL_PADDING=" + std::string(random_() % kMostPadding, 'x'));
  job.input = inputs_.replayable(job.input);
  const std::unique_ptr<OutputFile> output = outputs_.open(job);
  if (points_) {
    for (const std::string& setting : points_->settings(candidate.executable)) job.launch.settings.push_back(setting);
    points_->clear();
  }
  if (places_) places_->begin_run();
  Run run = runner_.run(job, plan_, output.get());
  if (places_) run.wall = std::max(run.wall - places_->time_searching(), std::chrono::nanoseconds(1));
  const int status = shell_status(run.exit);
  if (!interrupted()) {
    if (status != 0 && !benchmark_.ignores_all_failures && !benchmark_.ignored_codes.contains(status)) {
      throw failure("command", candidate.command, run, "To measure it all the same, use `causal bench -i`.");
    }
    if (output) output->commit();
    if (result.admit(is_crash(status))) {
      record(run, result);
      if (points_ && benchmark_.counts_progress_points) points_->record(run, result);
      if (places_) places_->record(run, result);
      for (const PrintedFigure& figure : benchmark_.printed) figure.record(run, result);
    }
  }
  run_hook("conclude command", candidate.conclude, kHookAdvice, iteration);
}

// A status that the user has named is an ending that they expect.
bool Recorder::is_crash(int status) const {
  return status > kSignalStatus && status <= kSignalStatus + SIGSYS && !benchmark_.ignored_codes.contains(status);
}

void Recorder::record(const Run& run, Result& result) const {
  const auto add = [&](const std::string& name, Unit unit, std::optional<double> value,
                       const std::string& reason = "") -> Metric& {
    if (value && shell_costs_.contains(name)) value = std::max(*value - shell_costs_.at(name), 0.0);
    return result.record(name, unit, value, reason);
  };
  result.exit_codes.push_back(shell_status(run.exit));
  add(kWallTime, Unit::kSeconds, seconds(run.wall));
  add(kUserTime, Unit::kSeconds, seconds(run.user));
  add(kSystemTime, Unit::kSeconds, seconds(run.system));
  add(kPeakMemory, Unit::kBytes, run.peak_bytes);
  add(kPageFaults, Unit::kCount, run.page_faults);
  add(kContextSwitches, Unit::kCount, run.context_switches);
  for (std::size_t event = 0; event < run.counts.size(); ++event) {
    const counters::Count& count = run.counts[event];
    Metric& metric = add(plan_.events()[event].name, Unit::kCount, count.value, count.reason);
    metric.scaled = metric.scaled || count.scaled;
    if (count.running) metric.running = std::min(metric.running.value_or(1), *count.running);
  }
}

std::vector<std::string> Recorder::notes() const {
  std::vector<std::string> notes;
  if (shell_costs_.contains(kWallTime)) {
    notes.push_back(fmt::format("the shell's start-up, {:.2f} ms, is taken from the times and counts; -N uses no shell",
                                shell_costs_.at(kWallTime) * 1e3));
  }
  if (places_) std::ranges::copy(places_->notes(), std::back_inserter(notes));
  if (points_ && benchmark_.counts_progress_points && !points_->any_reached())
    notes.emplace_back("no progress point was reached");
  if (points_ && points_->overflowed()) {
    notes.push_back(fmt::format("only the first {} progress points were counted", tally::kMostPoints));
  }
  return notes;
}

}  // namespace causal::bench
