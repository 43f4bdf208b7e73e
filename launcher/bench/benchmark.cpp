#include "bench/benchmark.h"

#include <fmt/core.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

#include "bench/progress_points.h"
#include "bench/stopping_rule.h"
#include "cli/error.h"
#include "cli/terminal.h"

namespace causal::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kShellTrials = 50;
constexpr std::size_t kMostPadding = 4096;
constexpr std::chrono::milliseconds kStatusPeriod{100};
constexpr std::size_t kBarWidth = 20;

double seconds(std::chrono::nanoseconds span) { return std::chrono::duration<double>(span).count(); }

counters::Plan plan_for(const std::vector<counters::Event>& extra_events) {
  static constexpr std::pair<const char*, std::uint64_t> kEvents[] = {
      {"cycles", PERF_COUNT_HW_CPU_CYCLES},
      {"instructions", PERF_COUNT_HW_INSTRUCTIONS},
      {"cache-references", PERF_COUNT_HW_CACHE_REFERENCES},
      {"cache-misses", PERF_COUNT_HW_CACHE_MISSES},
      {"branch-misses", PERF_COUNT_HW_BRANCH_MISSES}};
  std::vector<counters::Group> groups(1);
  for (const auto& [name, config] : kEvents)
    groups[0].push_back(counters::make_event(name, {PERF_TYPE_HARDWARE, config}));
  for (const counters::Event& event : extra_events) groups.push_back({event});
  return counters::Plan(groups);
}

int shell_status(process::Exit exit) { return exit.signal != 0 ? 128 + exit.signal : exit.code; }

Error failure(std::string_view role, const Step& step, const Run& run, std::string_view advice) {
  const std::string ending = run.exit.signal != 0
                                 ? fmt::format("died of signal {} ({})", run.exit.signal, strsignal(run.exit.signal))
                                 : fmt::format("exited with status {}", run.exit.code);
  std::string errors = run.errors.empty() ? "" : "Its standard error:\n" + run.errors;
  if (!errors.empty() && !errors.ends_with('\n')) errors += '\n';
  return {fmt::format("the {} `{}` {}", role, step.text, ending), errors.append(advice)};
}

class Measurement {
 public:
  explicit Measurement(Benchmark benchmark)
      : benchmark_(std::move(benchmark)), plan_(plan_for(benchmark_.extra_events)) {
    results_.order = benchmark_.order;
    results_.notes = benchmark_.notes;
    if (benchmark_.counts_progress_points) points_.emplace();
    for (Candidate& candidate : benchmark_.candidates) {
      results_.commands.push_back({candidate.name, candidate.parameters});
      if (!points_) continue;
      for (const std::string& setting : points_->settings(candidate.executable)) {
        candidate.command.job.launch.settings.push_back(setting);
      }
    }
  }

  Results run() {
    if (benchmark_.empty_shell) time_shell();
    std::vector<std::size_t> everyone(benchmark_.candidates.size());
    std::iota(everyone.begin(), everyone.end(), 0);
    if (benchmark_.order == Order::kInterleaved) {
      run_together(everyone);
    } else {
      for (const std::size_t index : everyone) run_together({index});
    }
    cli::show_status("");
    results_.interrupted = runner_.interrupted();
    if (results_.commands.front().exit_codes.empty()) results_.commands.clear();
    std::erase_if(results_.commands, [](const Result& result) { return result.exit_codes.empty(); });
    if (points_ && !points_->any_reached()) results_.notes.emplace_back("no progress point was reached");
    if (points_ && points_->overflowed()) {
      results_.notes.push_back(fmt::format("only the first {} progress points were counted", tally::kMostPoints));
    }
    return std::move(results_);
  }

 private:
  void time_shell() {
    std::vector<double> wall;
    for (int trial = 0; trial < kShellTrials && !runner_.interrupted(); ++trial) {
      const Run run = runner_.run(*benchmark_.empty_shell, no_events_);
      if (shell_status(run.exit) != 0 && !runner_.interrupted()) {
        throw failure("shell", {benchmark_.empty_shell->launch.path}, run, "Give --shell a shell that takes -c.");
      }
      wall.push_back(seconds(run.wall));
      shell_.user += seconds(run.user) / kShellTrials;
      shell_.system += seconds(run.system) / kShellTrials;
    }
    shell_.wall = summarise(wall).median;
    results_.notes.push_back(fmt::format(
        "the shell's start-up, {:.2f} ms, is taken from the times, but not from the other figures", shell_.wall * 1e3));
  }

  // Whatever was set up is cleaned up, even after a failure.
  void run_together(const std::vector<std::size_t>& members) {
    std::vector<std::size_t> set_up;
    std::exception_ptr first_failure;
    const auto attempt = [&](const auto& action) {
      try {
        action();
      } catch (const Error&) {
        if (!first_failure) first_failure = std::current_exception();
      }
    };
    attempt([&] {
      for (const std::size_t index : members) {
        if (runner_.interrupted()) return;
        run_hook("setup command", benchmark_.candidates[index].setup, "");
        set_up.push_back(index);
      }
      run_rounds(members);
    });
    for (const std::size_t index : set_up) {
      attempt([&] { run_hook("cleanup command", benchmark_.candidates[index].cleanup, ""); });
    }
    if (first_failure) std::rethrow_exception(first_failure);
  }

  void run_rounds(const std::vector<std::size_t>& members) {
    const Effort& effort = benchmark_.effort;
    for (std::size_t round = 0; round < effort.warmups && !runner_.interrupted(); ++round) {
      show("warming up", round, static_cast<double>(round) / static_cast<double>(effort.warmups));
      for (const std::size_t index : shuffled(members)) run_once(index, fmt::format("warmup-{}", round));
    }
    StoppingRule rule(effort);
    const Clock::time_point start = Clock::now();
    const auto spent = [&] { return seconds(Clock::now() - start) / static_cast<double>(members.size()); };
    const std::function<double()> margin = [&] { return widest_margin(members); };
    for (std::size_t round = 0; !runner_.interrupted() && !rule.is_enough(round, spent(), margin); ++round) {
      show(members.size() == 1 ? benchmark_.candidates[members[0]].name : "measuring", round,
           rule.progress(round, spent()));
      for (const std::size_t index : shuffled(members)) {
        if (const auto run = run_once(index, std::to_string(round))) record(*run, results_.commands[index]);
      }
    }
    if (effort.precision && !runner_.interrupted() && margin() > *effort.precision) {
      results_.notes.push_back(fmt::format("the precision of {:g}% was not reached; raise --max-time or --max-runs",
                                           *effort.precision * 100));
    }
  }

  std::vector<std::size_t> shuffled(std::vector<std::size_t> members) {
    std::shuffle(members.begin(), members.end(), random_);
    return members;
  }

  // Of the ratios to the baseline, or of the mean of a command that runs alone.
  double widest_margin(const std::vector<std::size_t>& members) const {
    constexpr double kUnknown = std::numeric_limits<double>::infinity();
    if (members.size() == 1) return relative_margin(results_.commands[members[0]].values(kWallTime)).value_or(kUnknown);
    double widest = 0;
    for (const std::size_t index : members) {
      const auto comparison = results_.comparison(results_.commands[index], kWallTime);
      if (!comparison) continue;
      if (!comparison->interval || comparison->ratio.value_or(0) == 0) return kUnknown;
      widest = std::max(widest, (comparison->interval->high - comparison->interval->low) / 2 / *comparison->ratio);
    }
    return widest;
  }

  static Job in_iteration(Job job, const std::string& iteration) {
    if (!iteration.empty()) job.launch.settings.push_back("HYPERFINE_ITERATION=" + iteration);
    return job;
  }

  void run_hook(std::string_view role, const std::optional<Step>& step, const std::string& iteration) {
    if (!step) return;
    const Run run = runner_.run(in_iteration(step->job, iteration), no_events_);
    if (shell_status(run.exit) != 0 && !runner_.interrupted()) {
      throw failure(role, *step, run, "Append `|| true` to it if that does not matter.");
    }
  }

  std::optional<Run> run_once(std::size_t index, const std::string& iteration) {
    const Candidate& candidate = benchmark_.candidates[index];
    if (!runner_.interrupted()) run_hook("prepare command", candidate.prepare, iteration);
    if (runner_.interrupted()) return std::nullopt;
    Job job = in_iteration(candidate.command.job, iteration);
    // The environment's size sets the stack's alignment, which would otherwise favour one command in every run.
    job.launch.settings.push_back("CAUSAL_PADDING=" + std::string(random_() % kMostPadding, 'x'));
    if (points_) points_->clear();
    std::optional<Run> run = runner_.run(job, plan_);
    const int status = shell_status(run->exit);
    if (runner_.interrupted()) {
      run.reset();
    } else if (status != 0 && !benchmark_.ignores_all_failures && !benchmark_.ignored_codes.contains(status)) {
      throw failure("command", candidate.command, *run, "To measure it all the same, use `causal bench -i`.");
    }
    run_hook("conclude command", candidate.conclude, iteration);
    return run;
  }

  void record(const Run& run, Result& result) const {
    result.exit_codes.push_back(shell_status(run.exit));
    result.record(kWallTime, Unit::kSeconds, std::max(seconds(run.wall) - shell_.wall, 0.0));
    result.record(kUserTime, Unit::kSeconds, std::max(seconds(run.user) - shell_.user, 0.0));
    result.record(kSystemTime, Unit::kSeconds, std::max(seconds(run.system) - shell_.system, 0.0));
    result.record(kPeakMemory, Unit::kBytes, run.peak_bytes);
    result.record(kPageFaults, Unit::kCount, run.page_faults);
    result.record("context-switches", Unit::kCount, run.context_switches);
    for (std::size_t event = 0; event < run.counts.size(); ++event) {
      const counters::Count& count = run.counts[event];
      Metric& metric = result.record(plan_.events()[event].name, Unit::kCount, count.value, count.reason);
      metric.scaled = metric.scaled || count.scaled;
      if (count.running) metric.running = std::min(metric.running.value_or(1), *count.running);
    }
    if (points_) points_->record(run, result);
  }

  void show(std::string_view activity, std::size_t round, double share) {
    if (!benchmark_.shows_progress || Clock::now() - last_shown_ < kStatusPeriod) return;
    last_shown_ = Clock::now();
    const auto filled = static_cast<std::size_t>(share * kBarWidth);
    cli::show_status(fmt::format("[{:<{}}] run {}: {}", std::string(filled, '#'), kBarWidth, round + 1, activity));
  }

  Benchmark benchmark_;
  counters::Plan plan_;
  counters::Plan no_events_{std::vector<counters::Group>()};
  std::optional<ProgressPoints> points_;
  Runner runner_;
  Results results_;
  struct {
    double wall = 0, user = 0, system = 0;
  } shell_;
  std::mt19937 random_{std::random_device()()};
  Clock::time_point last_shown_;
};

}  // namespace

Results measure(Benchmark benchmark) { return Measurement(std::move(benchmark)).run(); }

}  // namespace causal::bench
