#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.h"
#include "base/perf/access.h"
#include "base/terminal/table.h"
#include "base/terminal/terminal.h"
#include "commands/commands.h"
#include "commands/run_flags.h"
#include "run/local/launch.h"
#include "run/local/point_survey.h"

namespace causal::commands {
namespace {

using namespace causal::run;

constexpr Duration kDefaultTimeLimit = 60s;
constexpr std::size_t kMostShown = 8;

std::string place_text(const BusyPlace& place) {
  return place.is_line ? fmt::format("{}  in {}", place.name, place.function) : place.name;
}

std::string rate_text(const PlaceTrial& trial) {
  return fmt::format(
      "{}{:.0f}", trial.is_rate_exact ? (trial.outcome == PlaceTrial::Outcome::kTooFrequent ? "about " : "") : "over ",
      trial.visits_per_second);
}

std::string reason_for(const PlaceTrial& trial) {
  switch (trial.outcome) {
    case PlaceTrial::Outcome::kTooFrequent: return fmt::format("too frequent: {} a second", rate_text(trial));
    case PlaceTrial::Outcome::kTooRare: return "too rare: under 5 a second";
    case PlaceTrial::Outcome::kTooManyCopies:
      return fmt::format("{} copies, for 4 debug registers", trial.addresses.size());
    default: return "it ran for a while, and then no more";
  }
}

// The survey counted a function's own copy alone, and --progress counts the inlined ones too.
void check_copies(Survey& survey, const NamedPlaces& places) {
  std::vector<PlaceTrial> kept;
  for (PlaceTrial& trial : survey.fit) {
    if (kept.size() == kMostShown) break;
    trial.addresses = places.addresses_of(Place::parse(trial.place.name));
    if (trial.addresses.size() > protocol::kMostBreakpoints) trial.outcome = PlaceTrial::Outcome::kTooManyCopies;
    (trial.outcome == PlaceTrial::Outcome::kTooManyCopies ? survey.near_misses : kept).push_back(trial);
  }
  survey.fit = kept;
}

void print_fit(const std::vector<PlaceTrial>& fit) {
  std::vector<terminal::Row> rows{{"visits/s", "variation", "time", "place"}};
  for (const PlaceTrial& trial : fit) {
    std::string place = place_text(trial.place);
    if (trial.addresses.size() > 1) place += fmt::format("  ({} debug registers)", trial.addresses.size());
    if (!trial.stands_in_for.empty()) place += fmt::format("  (stands in for {})", trial.stands_in_for);
    if (trial.outcome == PlaceTrial::Outcome::kTooFrequent)
      place += fmt::format("  (its traps take {:.0f}% of the time)", 100 * trial.trap_share);
    rows.push_back({rate_text(trial), fmt::format("{:.0f}%", 100 * trial.variation),
                    fmt::format("{:.0f}%", 100 * trial.place.share), place});
  }
  terminal::print_output(terminal::table("rrrl", rows));
}

// A thread's outer functions are all too rare, and would crowd out the rest.
void print_near_misses(std::vector<PlaceTrial> misses, Duration trap_cost) {
  std::ranges::stable_partition(misses, [](auto& trial) { return trial.outcome != PlaceTrial::Outcome::kTooRare; });
  misses.resize(std::min(misses.size(), kMostShown));
  std::vector<terminal::Row> rows{{"time", "reason", "place"}};
  for (const PlaceTrial& trial : misses)
    rows.push_back({fmt::format("{:.0f}%", 100 * trial.place.share), reason_for(trial), place_text(trial.place)});
  terminal::print_output(fmt::format("\nNear misses, where a visit costs {:.0f} us:\n{}", ratio(trap_cost, 1us),
                                     terminal::table("rll", rows)));
}

// It would be the best point, were it not for the cost of a breakpoint.
void print_busiest(const Survey& survey) {
  const auto busiest = std::ranges::find(survey.near_misses, PlaceTrial::Outcome::kTooFrequent, &PlaceTrial::outcome);
  if (busiest == survey.near_misses.end() ||
      (!survey.fit.empty() && survey.fit.front().place.share >= busiest->place.share))
    return;
  terminal::print_output(
      fmt::format("\n{:.0f}% of the work passes through {}. COZ_PROGRESS there would cost next to nothing.\n",
                  100 * busiest->place.share, terminal::printable(busiest->place.name)));
}

void print_command(const PlaceTrial& best, const cli::Words& words) {
  cli::Words quoted;
  for (const std::string& word : words) quoted.push_back(terminal::printable(terminal::shell_quoted(word)));
  terminal::print_output(
      fmt::format("\nChoose a place whose visits follow the work that you care about:\n  causal run -p {} --- {}\n",
                  terminal::printable(terminal::shell_quoted(best.place.name)), fmt::join(quoted, " ")));
}

// A program's start may have no steady work, or none at all, so surveys go on until one finds a place.
Survey survey_until_found(LocalProgram& program, Recorder& recorder) {
  Survey survey{.goes_on = recorder.warm_up()};
  while (survey.goes_on && survey.fit.empty()) {
    const RecentStacks recent(recorder.recording().stacks());
    for (const Instant since = real_time(); !is_ready_for_survey(recent, real_time() - since);) {
      if (!recorder.wait_until(real_time() + 50ms)) return survey;
    }
    Survey next = survey_points(program, recorder, recent, SurveyDepth::kThorough);
    if (next.near_misses.empty() && next.fit.empty()) next.near_misses = survey.near_misses;
    survey = next;
    check_copies(survey, program.places());
  }
  return survey;
}

int execute(const RunFlags& flags, const cli::Words& words) {
  Options options = flags.options();
  options.kinds = {profile::TargetKind::kLine, profile::TargetKind::kFunction};  // Symbols are enough.
  options.side_kinds.clear();
  options.speedups = {0};
  options.time_limit = options.time_limit.value_or(options.warmup + kDefaultTimeLimit);
  const Program program = Program::named(words, "points");
  if (const auto refusal = perf::refusal()) throw Error("perf events are refused: " + refusal->cause, refusal->remedy);

  LocalProgram subject(program, options, true);
  subject.breakpoints().require();
  profile::Writer nowhere("/dev/null", profile::Format::kJsonLines);
  Recorder recorder(subject, options, nowhere, 0);
  Monitor monitor(subject, options, recorder, nowhere);
  const InjectedLaunch launch(program, options, subject, monitor);
  subject.children().start(launch.get());
  const Survey survey = survey_until_found(subject, recorder);
  monitor.close();
  subject.let_go();
  if (!survey.fit.empty()) print_fit(survey.fit);
  if (!survey.near_misses.empty()) print_near_misses(survey.near_misses, subject.breakpoints().cost());
  print_busiest(survey);
  if (!survey.fit.empty()) print_command(survey.fit.front(), words);
  flags.duration ? subject.children().terminate() : subject.children().wait_for_exit();
  if (survey.fit.empty()) {
    throw Error(
        "no place was reached steadily, at a rate that a breakpoint can follow",
        "The program must work for at least a second, so put a server under load. COZ_PROGRESS can be put in the "
        "most frequent place. A short command needs no progress point: use `causal run --end-to-end --runs 50`.");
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
