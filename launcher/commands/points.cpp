#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.h"
#include "base/perf/access.h"
#include "base/terminal/terminal.h"
#include "commands/commands.h"
#include "commands/run_flags.h"
#include "run/local/launch.h"
#include "run/local/point_survey.h"

namespace causal::commands {
namespace {

using namespace causal::run;

constexpr Duration kDefaultTimeLimit = 10s;
constexpr std::size_t kMostShown = 8;

void print(const std::vector<Suggestion>& suggestions, const cli::Words& words) {
  fmt::print("{:>10}  {:>9}  {}\n", "visits/s", "variation", "place");
  for (std::size_t i = 0; i < std::min(suggestions.size(), kMostShown); ++i) {
    const Suggestion& s = suggestions[i];
    const std::string function = s.function == s.place ? "" : fmt::format("  in {}", s.function);
    const std::string registers = s.registers == 1 ? "" : fmt::format("  ({} debug registers)", s.registers);
    fmt::print("{:>10.0f}  {:>8.0f}%  {}{}\n", s.visits_per_second, 100 * s.variation,
               terminal::printable(s.place + function), registers);
  }
  cli::Words quoted;
  for (const std::string& word : words) quoted.push_back(terminal::printable(terminal::shell_quoted(word)));
  fmt::print(
      "\nChoose a place that is reached once for each unit of work that you care about:\n  causal run -p {} --- {}\n",
      terminal::printable(terminal::shell_quoted(suggestions.front().place)), fmt::join(quoted, " "));
}

int execute(const RunFlags& flags, const cli::Words& words) {
  Options options = flags.options();
  options.kinds = {profile::TargetKind::kLine, profile::TargetKind::kFunction};
  options.side_kinds.clear();
  options.speedups = {0};
  options.time_limit = options.time_limit.value_or(options.warmup + kDefaultTimeLimit);
  const Program program = Program::named(words, "points");
  if (const auto refusal = perf::refusal()) throw Error("perf events are refused: " + refusal->cause, refusal->remedy);

  LocalProgram subject(program, options, true);
  profile::Writer nowhere("/dev/null", profile::Format::kJsonLines);
  Recorder recorder(subject, options, nowhere, 0);
  Monitor monitor(subject, options, recorder, nowhere);
  const InjectedLaunch launch(program, options, subject, monitor);
  subject.processes().start(launch.get());
  const std::vector<Suggestion> suggestions = survey_points(subject, recorder);
  monitor.close();
  if (!suggestions.empty()) print(suggestions, words);
  std::fflush(stdout);
  subject.let_go();
  flags.duration ? subject.processes().terminate() : subject.processes().wait_for_exit();
  if (suggestions.empty()) {
    throw Error("no place was reached steadily, between 10 and 20,000 times a second",
                "The program must work for at least a second; skip a slow start with --warmup. "
                "A short command needs no progress point: use `causal run --end-to-end --runs 50`.");
  }
  return 0;
}

}  // namespace

cli::Command points() {
  const auto flags = std::make_shared<RunFlags>();
  cli::Command command{
      .name = "points",
      .summary = "Suggest progress points, from one short run",
      .usage = "[OPTIONS] --- PROGRAM [ARGS...]",
      .options = flags->scope_options(),
      .examples = {"causal points --- ./app", "causal points --warmup 5 --- ./bench.sh"},
      .takes_program = true,
      .execute = [flags](const cli::Words& words) { return execute(*flags, words); },
  };
  command.options.push_back({"--duration", "SECONDS",
                             "End the program once the points are found, or after this long (default: let it finish).",
                             &flags->duration});
  return command;
}

}  // namespace causal::commands
