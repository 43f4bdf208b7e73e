#include "tools/bench/flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "analysis/doubt_rules.h"
#include "base/error.h"
#include "counters/usage.h"
#include "injection/injection.h"
#include "tools/bench/command_text.h"
#include "tools/bench/stored_result.h"

namespace causal::bench {
namespace {

using cli::Words;
using counters::require;

std::size_t run_count(const char* flag, std::int64_t value, std::int64_t least) {
  const auto most = static_cast<std::int64_t>(Effort{}.most_runs);
  require(value >= least && value <= most, fmt::format("{} cannot be {}", flag, value),
          fmt::format("Give {} to {}.", least, most));
  return static_cast<std::size_t>(value);
}

Effort effort_of(const Flags& flags) {
  require(!flags.runs || !(flags.least_runs || flags.most_runs || flags.precision),
          "--runs cannot go with --min-runs, --max-runs or --precision", "Give a number of runs, or limits on it.");
  require(!flags.most_seconds || flags.precision || flags.has_gate(), "--max-time only limits --precision and a gate",
          "Add one of those, or use --max-runs.");
  Effort effort;
  effort.warmups = run_count("--warmup", flags.warmups.value_or(0), 0);
  if (flags.runs) effort.least_runs = effort.most_runs = run_count("--runs", *flags.runs, 1);
  if (flags.most_runs) effort.most_runs = run_count("--max-runs", *flags.most_runs, 1);
  effort.least_runs =
      flags.least_runs ? run_count("--min-runs", *flags.least_runs, 1) : std::min(effort.least_runs, effort.most_runs);
  require(effort.least_runs <= effort.most_runs, "--min-runs is above --max-runs", "Swap them.");
  effort.least_seconds = flags.least_seconds.value_or(flags.precision ? 0 : effort.least_seconds);
  effort.most_seconds = flags.most_seconds.value_or(effort.most_seconds);
  if (flags.has_gate() && !flags.most_seconds) effort.runs_before_giving_up = 3 * effort.least_runs;
  require(effort.least_seconds >= 0 && effort.most_seconds > 0 && std::isfinite(effort.least_seconds),
          "a time limit is out of range", "Give a number of seconds above 0.");
  if (flags.precision) {
    require(*flags.precision > 0 && *flags.precision < 100, "--precision is out of range",
            "Give a percentage between 0 and 100, as in --precision 1.");
    effort.precision = *flags.precision / 100;
  }
  return effort;
}

// In hyperfine's order: the first parameter changes fastest.
std::vector<Parameters> combinations(const Flags& flags) {
  require(!flags.step || !flags.scan.empty(), "-D needs a scan", "Add -P NAME MIN MAX.");
  std::vector<std::pair<std::string, Words>> axes;
  for (std::size_t i = 0; i + 2 < flags.scan.size(); i += 3) {
    axes.emplace_back(flags.scan[i], scan_values(flags.scan[i + 1], flags.scan[i + 2], flags.step));
  }
  for (std::size_t i = 0; i + 1 < flags.lists.size(); i += 2) {
    axes.emplace_back(flags.lists[i], list_values(flags.lists[i + 1]));
  }
  std::vector<Parameters> all(1);
  for (const auto& [name, values] : axes) {
    require(!all.front().contains(name), fmt::format("the parameter '{}' is given twice", name), "Rename one of them.");
    require(all.size() * values.size() * flags.commands.size() <= kMostCommands,
            fmt::format("the parameters make more than {} commands", kMostCommands), "Use fewer values.");
    std::vector<Parameters> longer;
    for (const std::string& value : values) {
      for (const Parameters& shorter : all) longer.emplace_back(shorter)[name] = value;
    }
    all = std::move(longer);
  }
  return all;
}

// The value of an option that is given once for all the commands, or once for each.
std::optional<std::string> for_command(const char* flag, const Words& values, std::size_t index, std::size_t commands) {
  if (values.empty()) return std::nullopt;
  require(values.size() == 1 || values.size() == commands,
          fmt::format("{} is given {} times for {} commands", flag, values.size(), commands),
          "Give it once, or once for each command.");
  return values[values.size() == 1 ? 0 : index];
}

std::vector<Candidate> expand(const Flags& flags) {
  const std::vector<Parameters> all = combinations(flags);
  const std::size_t expanded = all.size() * flags.commands.size();
  require(flags.names.size() <= expanded, "there are more names than commands", "Give -n once for each command.");
  const bool names_repeat = all.size() > 1 && (flags.names.size() == 1 || flags.names.size() == flags.commands.size());
  std::vector<Candidate> candidates;
  if (flags.reference) candidates.push_back({flags.reference_name.value_or(*flags.reference), {}, {*flags.reference}});
  for (std::size_t index = 0; index < expanded; ++index) {
    const Parameters& parameters = all[index / flags.commands.size()];
    const std::string& text = flags.commands[index % flags.commands.size()];
    const std::size_t name = names_repeat ? index % flags.names.size() : index;
    candidates.push_back({substitute(name < flags.names.size() ? flags.names[name] : text, parameters),
                          parameters,
                          {substitute(text, parameters)}});
  }
  return candidates;
}

std::optional<std::string> program_of(const SplitCommand& split) {
  const auto is_setting = [](const std::string& word) { return word.find('=') < word.find('/'); };
  const auto name = std::find_if_not(split.words.begin(), split.words.end(), is_setting);
  try {
    if (name != split.words.end()) return process::find_program(*name);
  } catch (const Error&) {
    return std::nullopt;  // It may be built into the shell, or be made by the setup command.
  }
  return std::nullopt;
}

process::Launch direct_launch(const std::string& text) {
  const SplitCommand split = split_command(text);
  require(!split.open_quote, fmt::format("`{}` has a quote that is not closed", text), "Close it.");
  require(!split.words.empty(), "a command is empty", "Give a program to run.");
  // A program that is not there yet is looked for again when it is started.
  return {program_of({{split.words.front()}}).value_or(split.words.front()), split.words};
}

// `shell` is empty for none.
Job job_of(const std::string& text, const std::string& shell) {
  if (shell.empty()) return {direct_launch(text)};
  Job job{direct_launch(shell)};
  job.launch.arguments.insert(job.launch.arguments.end(), {"-c", text});
  return job;
}

void direct_output(const std::string& where, Job& job) {
  using Output = Job::Output;
  job.output = where == "null"      ? Output::kNull
               : where == "pipe"    ? Output::kPipe
               : where == "inherit" ? Output::kInherit
                                    : Output::kFile;
  require(job.output != Output::kFile || where.find('/') != std::string::npos,
          fmt::format("'{}' is not a place for output", where),
          "Give null, pipe, inherit, or a path such as ./out.txt.");
  job.output_file = where;
}

void make_jobs(const Flags& flags, Benchmark& benchmark) {
  std::vector<Candidate>& candidates = benchmark.candidates;
  require(!flags.no_shell || !flags.shell, "-N cannot go with --shell", "Leave one of them out.");
  const bool never = flags.no_shell || flags.shell == "none";
  const std::string shell = never ? "" : flags.shell.value_or("default") == "default" ? "sh" : *flags.shell;
  if (!shell.empty()) benchmark.empty_shell = job_of("", shell);

  for (std::size_t index = 0; index < candidates.size(); ++index) {
    Candidate& candidate = candidates[index];
    const std::string output = for_command("--output", flags.outputs, index, candidates.size())
                                   .value_or(flags.show_output ? "inherit" : "null");
    const auto hook = [&](const std::optional<std::string>& text) -> std::optional<Step> {
      if (!text) return std::nullopt;
      Step step{substitute(*text, candidate.parameters)};
      step.job = job_of(step.text, shell);
      if (output == "inherit") step.job.output = Job::Output::kInherit;
      return step;
    };
    candidate.setup = hook(flags.setup);
    candidate.prepare = hook(for_command("--prepare", flags.prepare, index, candidates.size()));
    candidate.conclude = hook(for_command("--conclude", flags.conclude, index, candidates.size()));
    candidate.cleanup = hook(flags.cleanup);
    Job& job = candidate.command.job = job_of(candidate.command.text, shell);
    if (flags.input != "null") job.input = substitute(flags.input.value_or(""), candidate.parameters);
    direct_output(substitute(output, candidate.parameters), job);
    if (job.output == Job::Output::kInherit) benchmark.shows_progress = false;
  }
}

void look_for_progress_points(Benchmark& benchmark) {
  std::map<std::string, symbols::Executable> inspected;
  for (Candidate& candidate : benchmark.candidates) {
    const auto path = program_of(split_command(candidate.command.text));
    if (!path) continue;
    const auto [entry, is_new] = inspected.try_emplace(*path);
    try {
      if (is_new) entry->second = symbols::inspect_executable(*path);
    } catch (const Error&) {
      continue;  // Whether it runs is for the kernel to say.
    }
    candidate.executable = entry->second;
    if (!is_new || !candidate.executable.uses_progress_points) continue;
    if (const auto obstacle = injection::obstacle(*path, candidate.executable)) {
      benchmark.notes.push_back("progress points are not counted, since " + obstacle->cause);
    } else {
      benchmark.counts_progress_points = true;
    }
  }
}

void choose_order(const Flags& flags, Benchmark& benchmark) {
  if (benchmark.candidates.size() == 1 && flags.order != "series") return;
  if (flags.order ? flags.order == "turns" : flags.setup || flags.cleanup) benchmark.order = Order::kTurns;
  if (flags.order == "series") benchmark.order = Order::kSeries;
  if (benchmark.order == Order::kSeries && benchmark.candidates.size() > 1) {
    benchmark.notes.emplace_back(
        "the commands ran in series, so a change in the machine's speed can pass for a difference");
  }
}

void choose_events(const Words& names, Benchmark& benchmark) {
  std::map<std::string, counters::Event> events;
  for (const std::string& name : names) {
    counters::Event event = counters::named_event(name);
    // The suffixes are perf's for the modes, and keep the name apart from the built-in figures.
    const counters::Privilege privilege = event.encodings.front().privilege;
    if (privilege == counters::Privilege::kTargets) event.name += ":u";
    if (privilege == counters::Privilege::kKernel && !name.ends_with(":k")) event.name += ":k";
    events.try_emplace(event.name, event);
  }
  for (const auto& [name, event] : events) benchmark.extra_events.push_back(event);
}

void choose_printed_figures(const Flags& flags, Benchmark& benchmark) {
  for (const std::string& text : flags.rates) benchmark.printed.emplace_back("--read-rate", text, Unit::kPerSecond);
  for (const std::string& text : flags.costs) benchmark.printed.emplace_back("--read-cost", text, Unit::kCount);
  std::set<std::string> taken = {kWallTime, kUserTime, kSystemTime, kPeakMemory, kPageFaults, kContextSwitches};
  for (const auto& [name, config] : kHardwareEvents) taken.insert(name);
  for (const PrintedFigure& figure : benchmark.printed) {
    require(taken.insert(figure.name()).second, fmt::format("two figures are called {}", figure.name()),
            "Choose another name.");
  }
  for (Candidate& candidate : benchmark.candidates) {
    Job& job = candidate.command.job;
    if (benchmark.printed.empty()) break;
    require(job.output == Job::Output::kNull || job.output == Job::Output::kPipe,
            "--read-rate and --read-cost take the output for themselves", "Leave out --output and --show-output.");
    job.output = Job::Output::kPipe;
    job.keeps_output = true;
  }
}

void take_baseline(const Flags& flags, Benchmark& benchmark) {
  if (!flags.baseline) return;
  require(!flags.reference, "--baseline cannot go with --reference", "Leave one of them out.");
  benchmark.stored = read_stored_result(*flags.baseline, benchmark.candidates.front().name);
  const double drift = 100 * analysis::kDriftBetweenRuns;
  require(
      flags.slowdown.value_or(100) > drift,
      fmt::format("a stored result cannot show that a command is within {:g}%", flags.slowdown.value_or(0)),
      fmt::format(
          "A machine's speed drifts by {:g}% between benchmarks. Raise the limit, or measure both commands together.",
          drift));
  benchmark.notes.push_back(
      fmt::format("the baseline is stored, so intervals on times and rates allow {:g}% for drift; "
                  "another machine may differ by far more",
                  drift));
}

Limit limit_of(const std::string& text) {
  const std::size_t sign = text.rfind('=');
  Limit limit{text.substr(0, sign), -1};
  const std::string_view number =
      std::string_view(text).substr(sign + 1, text.size() - sign - (text.ends_with('%') ? 2 : 1));
  const bool is_number = std::from_chars(number.begin(), number.end(), limit.percent).ptr == number.end();
  require(sign != std::string::npos && sign > 0 && is_number && limit.percent >= 0 && std::isfinite(limit.percent),
          fmt::format("--fail-if-worse {} is not FIGURE=PERCENT", text),
          "Write it as in --fail-if-worse peak-memory=10.");
  return limit;
}

void set_limits(const Flags& flags, Benchmark& benchmark) {
  if (!flags.has_gate()) return;
  require(flags.slowdown.value_or(0) >= 0 && (benchmark.candidates.size() > 1 || benchmark.stored) &&
              benchmark.effort.most_runs > 1,
          fmt::format("{} has nothing to judge", flags.slowdown ? "--fail-if-slower" : "--fail-if-worse"),
          "It needs a percentage of 0 or more, two commands or a --baseline, and two runs of each. The first command "
          "is the baseline.");
  if (flags.slowdown) benchmark.limits.push_back({kWallTime, *flags.slowdown});
  for (const std::string& text : flags.limits) benchmark.limits.push_back(limit_of(text));
}

}  // namespace

Benchmark plan_benchmark(const Flags& flags) {
  require(!flags.commands.empty(), "there is no command to measure",
          "Give each in quotes, as in: causal bench './old input' './new input'");
  require(!flags.reference_name || flags.reference, "--reference-name needs --reference", "Add --reference COMMAND.");
  Benchmark benchmark{expand(flags), effort_of(flags)};
  make_jobs(flags, benchmark);
  choose_order(flags, benchmark);
  benchmark.counts_progress_points = flags.progress_points && !flags.no_progress_points;
  if (!flags.no_progress_points) look_for_progress_points(benchmark);
  choose_events(flags.events, benchmark);
  benchmark.places = flags.places;
  choose_printed_figures(flags, benchmark);
  take_baseline(flags, benchmark);
  set_limits(flags, benchmark);
  benchmark.ignores_all_failures =
      flags.ignored_codes == cli::Option::kWithoutValue || flags.ignored_codes == "all-non-zero";
  if (!flags.ignored_codes.empty() && !benchmark.ignores_all_failures) {
    const auto codes = counters::parse_number_list(flags.ignored_codes);
    require(codes.has_value(), fmt::format("'{}' is not a list of exit codes", flags.ignored_codes),
            "Give numbers and ranges, as in 1,3-5.");
    benchmark.ignored_codes.insert(codes->begin(), codes->end());
  }
  return benchmark;
}

}  // namespace causal::bench
