#include "commands/run_flags.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "base/error.h"
#include "profile/target.h"

namespace causal::commands {
namespace {

constexpr double kDefaultPrecision = 2;

using profile::TargetKind;
using run::Place;

[[noreturn]] void refuse(const std::string& cause, const std::string& remedy) {
  throw Error(cause, remedy, exit_status::kUsage);
}

Duration seconds_of(const char* flag, double seconds, double least) {
  constexpr double kYear = 365 * 24 * 3600.0;
  if (!(seconds >= least && seconds <= kYear))
    refuse(fmt::format("{} {} is out of range", flag, seconds), "Give a number of seconds, up to a year.");
  return scaled(1s, seconds);
}

// Empty for "none".
std::optional<Duration> parse_pause(const std::string& text) {
  if (text.empty() || text == "none") return std::nullopt;
  double number = 0;
  const char* end = text.data() + text.size();
  const std::string_view unit(std::from_chars(text.data(), end, number).ptr, end);
  const double milliseconds = number * (unit == "s" ? 1000 : unit == "ms" ? 1 : unit == "us" ? 0.001 : 0);
  if (!(milliseconds >= 1 && milliseconds <= 60'000)) {
    refuse(
        fmt::format("--max-pause {} is not a time from 1ms to 60s", text),
        "Write it with its unit, as in 2ms, or write none. A pause cannot be shorter than the time between samples.");
  }
  return scaled(1ms, milliseconds);
}

double speedup_of(double percent) {
  if (!(percent >= 0 && percent <= 100))
    refuse(fmt::format("a speedup of {}% is out of range", percent), "Give a percentage from 0 to 100.");
  return percent / 100;
}

std::vector<double> parse_speedups(const std::string& list) {
  std::vector<double> speedups;
  std::istringstream items(list);
  for (std::string item; std::getline(items, item, ',');) {
    std::erase_if(item, [](char c) { return c == ' ' || c == '%'; });
    double percent = 0;
    const auto [end, error] = std::from_chars(item.data(), item.data() + item.size(), percent);
    if (error != std::errc() || end != item.data() + item.size())
      refuse(fmt::format("--speedups {} is not a list of numbers", list), "Write it as in --speedups 0,30,70.");
    speedups.push_back(speedup_of(percent));
  }
  std::sort(speedups.begin(), speedups.end());
  speedups.erase(std::unique(speedups.begin(), speedups.end()), speedups.end());
  return speedups;
}

Place fixed_place(TargetKind kind, const std::string& text) {
  if (kind != TargetKind::kLine && kind != TargetKind::kCall) return {text, std::nullopt, kind};
  const Place place = Place::parse(text);
  if (!place.line) {
    refuse(fmt::format("--fixed-{} {} is not FILE:LINE", profile::name_of(kind), text),
           "Write it as in main.cpp:42, or use --fixed-function.");
  }
  return {text, place.line, kind};
}

void form_group(run::Options& options, bool together, const std::string& caller) {
  // The runtime takes 64 targets at once, and a name may stand for several.
  constexpr std::size_t kMostParts = 32;
  if (options.fixed.empty()) {
    refuse(fmt::format("{} needs a fixed target", together ? "--together" : "--called-from"),
           "Add --fixed-line, --fixed-call, --fixed-function or the like.");
  }
  if (!together && options.fixed.size() > 1)
    refuse("--called-from is given with several targets", "Add --together, or make a run for each.");
  if (options.fixed.size() > kMostParts)
    refuse(fmt::format("--together takes up to {} targets", kMostParts), "Name their functions or calls instead.");
  std::set<std::string_view> names;
  for (const Place& place : options.fixed) names.insert(profile::base_name(place.text));
  options.group = fmt::format("{}{}{}", fmt::join(names, " + "), caller.empty() ? "" : " from ", caller);
  if (!caller.empty()) options.caller = Place{caller};
  options.kinds.insert(TargetKind::kGroup);
}

}  // namespace

std::vector<cli::Option> RunFlags::scope_options() {
  return {
      {"-b,--binary-scope", "PATTERN",
       "Profile these binaries; % matches anything, and MAIN is the executable (default: all but the system's). "
       "Repeatable.",
       &scope.binaries},
      {"-s,--source-scope", "PATTERN",
       "Profile these source files (default: all but the system's and the toolchain's). Repeatable.", &scope.sources},
      {"--exclude", "PATTERN",
       "Leave out these binaries or source files; their time goes to their callers. Repeatable.", &scope.excluded},
      {"--warmup", "SECONDS", "Skip this much of the start.", &warmup},
  };
}

std::vector<cli::Option> RunFlags::all_options() {
  std::vector<cli::Option> options = {
      {"-o,--output", "FILE",
       "Append to this profile; %h, %p and %r stand for host, process and rank (default: profile.jsonl).", &output},
      {"--label", "TEXT", "Name this build or load, so that the report keeps it apart from others.", &label},
      {"-p,--progress", "PLACE",
       "Count visits to FILE:LINE or to a function, or time BEGIN..END, by hardware breakpoints (default: the "
       "program's "
       "own points, or else one that is chosen). Repeatable.",
       &progress},
      {"--end-to-end", "", "Measure the time of the whole run, which needs no progress point.", &end_to_end},
      {"--runs", "N", "Run the program this many times, carrying over what was learned (default: 1).", &runs},
      {"--prepare", "COMMAND", "Run this shell command before each run, unprofiled.", &prepare},
      {"--duration", "SECONDS", "End the program after this long.", &duration},
      {"--until-sure", "", "End the program once the leaders are known to --precision.", &until_sure},
      {"--precision", "POINTS", "For --until-sure, the reach of a 95% interval in percentage points (default: 2).",
       &precision},
      {"--max-slowdown", "PERCENT", "Lose at most this much throughput over any ten seconds (default: 100, no limit).",
       &max_slowdown},
      {"--max-pause", "TIME", "Stall a thread for at most this long at once, as in 2ms (default: none).", &max_pause},
      {"--by",
       "KIND",
       "Speed up only lines, calls or functions with their callees, files, classes of wait, threads, processes or "
       "binaries (default: lines, and now and then calls, threads, processes and binaries). Repeatable.",
       &by,
       {"line", "call", "function", "file", "wait", "thread", "process", "binary"}},
      {"--fixed-line", "FILE:LINE", "Speed up only this line. Repeatable.", &fixed_lines},
      {"--fixed-function", "NAME", "Speed up only this function, with its callees. Repeatable.", &fixed_functions},
      {"--fixed-call", "FILE:LINE", "Speed up only this line, with all that it calls. Repeatable.", &fixed_calls},
      {"--fixed-thread", "NAME", "Speed up only the threads of this name, or its pool. Repeatable.", &fixed_threads},
      {"--fixed-process", "NAME", "Speed up only the processes that run this executable. Repeatable.",
       &fixed_processes},
      {"--fixed-binary", "NAME", "Speed up only the code of this library or executable. Repeatable.", &fixed_binaries},
      {"--together", "", "Speed up all the fixed targets at once, as one group.", &together},
      {"--called-from", "FUNCTION", "Speed up the fixed target only where it is reached through this function.",
       &called_from},
      {"--rank", "N", "In an MPI job, speed up code on this rank alone (default: on all).", &rank},
      {"--fixed-speedup", "PERCENT", "Try only this speedup, against baselines.", &fixed_speedup},
      {"--speedups", "LIST", "Try only these speedups, as in 0,30,70.", &speedups},
  };
  for (cli::Option& option : scope_options()) options.push_back(std::move(option));
  options.push_back({"--sampler",
                     "KIND",
                     "Sample by perf events, or by CPU timers alone (default: auto, perf where it is allowed).",
                     &sampler,
                     {"auto", "perf", "timer"}});
  options.push_back({"--legacy-format", "", "Write Coz's older format (default file: profile.coz).", &legacy_format});
  options.push_back({"--fail-if-no-result", "", "Exit with status 3 if no target gets a verdict.", &needs_result});
  options.push_back({"-v,--verbose", "", "Print each experiment as it ends.", &verbose});
  return options;
}

run::Options RunFlags::options() const {
  run::Options options{.scope = scope, .kinds = {}, .end_to_end = end_to_end};
  const auto fix = [&](TargetKind kind, const cli::Words& names) {
    for (const std::string& text : names) {
      options.fixed.push_back(fixed_place(kind, text));
      options.kinds.insert(kind);
    }
  };
  fix(TargetKind::kLine, fixed_lines);
  fix(TargetKind::kCall, fixed_calls);
  fix(TargetKind::kFunction, fixed_functions);
  fix(TargetKind::kThread, fixed_threads);
  fix(TargetKind::kProcess, fixed_processes);
  fix(TargetKind::kBinary, fixed_binaries);
  if (together || !called_from.empty()) form_group(options, together, called_from);
  for (const std::string& kind : by) options.kinds.insert(*profile::target_kind_named(kind));
  if (options.kinds.empty()) {
    options.kinds = {TargetKind::kLine};
    options.side_kinds = {TargetKind::kCall, TargetKind::kThread, TargetKind::kProcess, TargetKind::kBinary};
  }
  for (const std::string& text : std::set(progress.begin(), progress.end()))
    std::ranges::copy(run::ProgressPlace::parse_all(text), std::back_inserter(options.progress));
  if (fixed_speedup && !speedups.empty()) refuse("--fixed-speedup and --speedups are both given", "Keep one of them.");
  options.speedups = fixed_speedup ? std::vector{speedup_of(*fixed_speedup)} : parse_speedups(speedups);
  options.warmup = seconds_of("--warmup", warmup.value_or(0), 0);
  if (runs.value_or(1) < 1) refuse(fmt::format("--runs {} is out of range", *runs), "Give a count of at least 1.");
  if (!(precision.value_or(1) > 0))
    refuse(fmt::format("--precision {} is out of range", *precision), "Give a number of percentage points above 0.");
  if (end_to_end && !progress.empty())
    refuse("--end-to-end and --progress are both given", "Keep one of them: each says what is measured.");
  if (!(max_slowdown.value_or(100) >= 0.5 && max_slowdown.value_or(100) <= 100))
    refuse(fmt::format("--max-slowdown {} is out of range", *max_slowdown), "Give a percentage from 0.5 to 100.");
  if (max_slowdown.value_or(100) < 100) options.budget = *max_slowdown / 100;
  if (end_to_end && options.budget)
    refuse("--end-to-end and --max-slowdown are both given", "Keep one of them: a whole run has no room for rests.");
  if (rank.value_or(0) < 0) refuse(fmt::format("--rank {} is out of range", *rank), "Ranks are numbered from 0.");
  if (rank) options.rank = static_cast<int>(std::min<std::int64_t>(*rank, INT32_MAX));
  options.longest_pause = parse_pause(max_pause);
  if (duration) options.time_limit = seconds_of("--duration", *duration, 1e-3);
  if (until_sure) options.precision = precision.value_or(kDefaultPrecision) / 100;
  return options;
}

}  // namespace causal::commands
