#include <fmt/format.h>

#include "cli/error.h"
#include "cli/terminal.h"
#include "commands/commands.h"
#include "commands/run_options.h"
#include "experiments/launch.h"
#include "experiments/point_survey.h"
#include "process/perf_access.h"

namespace causal::commands {
namespace {

using namespace experiments;

constexpr Duration kDefaultTimeLimit = 10s;
constexpr std::size_t kMostShown = 8;

void print(const std::vector<Suggestion>& suggestions, const cli::Words& words) {
  fmt::print("{:>10}  {:>9}  {}\n", "visits/s", "variation", "place");
  for (std::size_t i = 0; i < std::min(suggestions.size(), kMostShown); ++i) {
    const Suggestion& s = suggestions[i];
    const std::string function = s.function == s.place ? "" : fmt::format("  in {}", s.function);
    const std::string registers = s.registers == 1 ? "" : fmt::format("  ({} debug registers)", s.registers);
    fmt::print("{:>10.0f}  {:>8.0f}%  {}{}\n", s.visits_per_second, 100 * s.variation,
               cli::printable(s.place + function), registers);
  }
  cli::Words quoted;
  for (const std::string& word : words) quoted.push_back(cli::printable(cli::shell_quoted(word)));
  fmt::print(
      "\nChoose a place that is reached once for each unit of work that you care about:\n  causal run -p {} --- {}\n",
      cli::printable(cli::shell_quoted(suggestions.front().place)), fmt::join(quoted, " "));
}

int execute(const RunOptions& options, const cli::Words& words) {
  Question question = options.question();
  question.kinds = {profile::TargetKind::kLine, profile::TargetKind::kFunction};
  question.speedups = {0};
  const Program program = Program::named(words, "points");
  if (const auto refusal = process::perf_refusal())
    throw Error("perf events are refused: " + refusal->cause, refusal->remedy);

  Laboratory lab(program, question, true);
  profile::Writer nowhere("/dev/null", profile::Format::kJsonLines);
  Supervisor supervisor(lab, nowhere, options.time_limit().value_or(question.warmup + kDefaultTimeLimit), false);
  const InjectedLaunch launch(program, lab, supervisor);
  supervisor.start(launch.get());
  const std::vector<Suggestion> suggestions = survey_points(lab, supervisor);
  supervisor.close();
  if (!suggestions.empty()) print(suggestions, words);
  std::fflush(stdout);
  if (options.duration) supervisor.end_run();
  options.duration ? supervisor.finish() : supervisor.let_finish();
  if (suggestions.empty()) {
    throw Error("no place was reached steadily, between 10 and 20,000 times a second",
                "The program must work for at least a second; skip a slow start with --warmup. "
                "A short command needs no progress point: use `causal run --end-to-end --runs 50`.");
  }
  return 0;
}

}  // namespace

cli::Command points() {
  const auto options = std::make_shared<RunOptions>();
  cli::Command command{
      .name = "points",
      .summary = "Suggest progress points, from one short run",
      .usage = "[OPTIONS] --- PROGRAM [ARGS...]",
      .options = options->scope_options(),
      .examples = {"causal points --- ./app", "causal points --warmup 5 --- ./bench.sh"},
      .takes_program = true,
      .execute = [options](const cli::Words& words) { return execute(*options, words); },
  };
  command.options.push_back({"--duration", "SECONDS",
                             "End the program once the points are found, or after this long (default: let it finish).",
                             &options->duration});
  return command;
}

}  // namespace causal::commands
