#include "tools/bench/benchmark.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "base/error.h"
#include "base/terminal/terminal.h"
#include "tools/bench/recorder.h"

namespace causal::bench {
namespace {

using Clock = std::chrono::steady_clock;
using Members = std::vector<std::size_t>;  // Places in the list of candidates.

constexpr std::chrono::milliseconds kStatusPeriod{100};
constexpr std::size_t kBarWidth = 20;
// With fewer, a steady drift would favour one command in every round more than 1 time in 20.
constexpr std::size_t kTurns = 6;
constexpr std::string_view kRepeatedSetupAdvice =
    "It had worked before, and runs again before each of the command's turns. Undo it with --cleanup, or give "
    "--order interleaved to run every set-up once, at the start.";

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

class Measurement {
 public:
  explicit Measurement(const Benchmark& benchmark) : benchmark_(benchmark), recorder_(benchmark) {
    results_.order = benchmark.order;
    results_.notes = benchmark.notes;
    for (const Limit& limit : benchmark.limits) results_.limited.push_back(limit.metric);
    if (benchmark.stored) results_.commands.push_back(*benchmark.stored);
    for (const Candidate& candidate : benchmark.candidates) {
      results_.commands.push_back({candidate.name, candidate.parameters});
    }
  }

  Results run() {
    Members everyone(benchmark_.candidates.size());
    std::iota(everyone.begin(), everyone.end(), 0);
    switch (benchmark_.order) {
      case Order::kInterleaved: while_set_up(everyone, [&] { run_interleaved(everyone); }); break;
      case Order::kTurns: run_in_turns(everyone); break;
      case Order::kSeries:
        for (const std::size_t index : everyone) while_set_up({index}, [&] { run_interleaved({index}); });
    }
    terminal::show_status("");
    results_.interrupted = recorder_.interrupted();
    if (result_of(0).exit_codes.empty()) results_.commands.clear();
    std::erase_if(results_.commands, [](const Result& result) { return result.exit_codes.empty(); });
    for (const std::string& note : recorder_.notes()) results_.notes.push_back(note);
    return std::move(results_);
  }

 private:
  Result& result_of(std::size_t candidate) { return results_.commands[candidate + (benchmark_.stored ? 1 : 0)]; }

  // Whatever was set up is cleaned up, even after a failure.
  void while_set_up(const Members& members, const std::function<void()>& work) {
    Members set_up;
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
        if (recorder_.interrupted()) return;
        recorder_.run_hook("setup command", benchmark_.candidates[index].setup,
                           result_of(index).attempts() > 0 ? kRepeatedSetupAdvice : Recorder::kHookAdvice);
        set_up.push_back(index);
      }
      warm_up(members);
      work();
    });
    for (const std::size_t index : set_up) {
      attempt([&] { recorder_.run_hook("cleanup command", benchmark_.candidates[index].cleanup); });
    }
    if (first_failure) std::rethrow_exception(first_failure);
  }

  void warm_up(const Members& members) {
    const std::size_t rounds = benchmark_.effort.warmups;
    for (std::size_t round = 0; round < rounds && !recorder_.interrupted(); ++round) {
      show("warming up", round, static_cast<double>(round) / static_cast<double>(rounds));
      for (const std::size_t index : shuffled(members)) recorder_.warm_up(benchmark_.candidates[index], round);
    }
  }

  void run_interleaved(const Members& members) {
    StoppingRule rule(benchmark_.effort);
    const Clock::time_point start = Clock::now();
    const auto spent = [&] { return seconds_since(start) / static_cast<double>(members.size()); };
    for (std::size_t round = 0; !is_enough(rule, members, round, spent()); ++round) {
      show(members.size() == 1 ? benchmark_.candidates[members[0]].name : "measuring", round,
           rule.progress(round, spent()));
      for (const std::size_t index : shuffled(members)) {
        recorder_.measure(benchmark_.candidates[index], result_of(index));
      }
    }
    note_precision(members);
  }

  // One command's set-up may undo another's, so each turn has its own. The turns, not the runs, are interleaved.
  void run_in_turns(const Members& members) {
    const Effort& effort = benchmark_.effort;
    const std::size_t turns = std::min(kTurns, effort.most_runs);
    StoppingRule rule(effort);
    std::size_t runs = 0;  // Of the command that has had the most.
    double spent = 0;      // For each command.
    for (std::size_t turn = 1; turn <= turns || !is_enough(rule, members, runs, spent); ++turn) {
      const auto share_of = [&](std::size_t all) { return (all * turn + turns - 1) / turns; };
      const std::size_t most = std::min(share_of(effort.most_runs), effort.most_runs);
      const std::size_t least = std::min(share_of(effort.least_runs), most);
      for (const std::size_t index : shuffled(members)) {
        Result& result = result_of(index);
        while_set_up({index}, [&] {
          const Clock::time_point start = Clock::now();
          const double length = effort.least_seconds / static_cast<double>(turns);
          do {
            show(result.name, result.attempts(), rule.progress(runs, spent));
            recorder_.measure(benchmark_.candidates[index], result);
            if (recorder_.interrupted()) return;
          } while (result.attempts() < least || (result.attempts() < most && seconds_since(start) < length));
          result.turn_ends.push_back(result.exit_codes.size());
          spent += seconds_since(start) / static_cast<double>(members.size());
        });
        runs = std::max(runs, result.attempts());
      }
    }
    note_precision(members);
  }

  bool is_enough(StoppingRule& rule, const Members& members, std::size_t runs, double spent) {
    const auto is_decided = [&] {
      return benchmark_.order == Order::kSeries || !judge(results_, benchmark_.limits).awaits_more_runs();
    };
    return recorder_.interrupted() || rule.is_enough(
                                          runs, spent, [&] { return widest_margin(members); }, is_decided);
  }

  void note_precision(const Members& members) {
    const std::optional<double> precision = benchmark_.effort.precision;
    if (!precision || recorder_.interrupted() || widest_margin(members) <= *precision) return;
    results_.notes.push_back(
        fmt::format("the precision of {:g}% was not reached; raise --max-time or --max-runs", *precision * 100));
  }

  Members shuffled(Members members) {
    std::shuffle(members.begin(), members.end(), random_);
    return members;
  }

  // Of the ratios to the baseline, or of the mean of a command that runs alone.
  double widest_margin(const Members& members) {
    constexpr double kUnknown = std::numeric_limits<double>::infinity();
    if (members.size() == 1) return relative_margin(result_of(members[0]).values(kWallTime)).value_or(kUnknown);
    double widest = 0;
    for (const std::size_t index : members) {
      const auto comparison = results_.comparison(result_of(index), kWallTime);
      if (!comparison) continue;
      if (!comparison->interval || comparison->ratio.value_or(0) == 0) return kUnknown;
      widest = std::max(widest, (comparison->interval->high - comparison->interval->low) / 2 / *comparison->ratio);
    }
    return widest;
  }

  void show(std::string_view activity, std::size_t round, double share) {
    if (!benchmark_.shows_progress || Clock::now() - last_shown_ < kStatusPeriod) return;
    last_shown_ = Clock::now();
    const auto filled = static_cast<std::size_t>(share * kBarWidth);
    terminal::show_status(fmt::format("[{:<{}}] run {}: {}", std::string(filled, '#'), kBarWidth, round + 1, activity));
  }

  const Benchmark& benchmark_;
  Recorder recorder_;
  Results results_;
  std::mt19937 random_{std::random_device()()};
  Clock::time_point last_shown_;
};

}  // namespace

Results measure(const Benchmark& benchmark) { return Measurement(benchmark).run(); }

}  // namespace causal::bench
