// What the analysis finds. docs/formats.md gives its spelling in JSON. Gains are fractions; costs are nanoseconds.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace causal::analysis {

struct Interval {
  double low = 0;
  double high = 0;
};

struct Bounded {
  double value = 0;
  std::optional<Interval> interval;  // At 95%. Missing where there is too little to say.

  // An interval that is wider than the whole cost says nothing of a gain, unless it is all on one side.
  bool is_known() const { return interval && (interval->high - interval->low < 1 || interval->high < 0); }
};

struct Step {
  double speedup = 0;
  Bounded gain;
  std::size_t experiments = 0;
};

// Ascending, from a gain of 0 at a speedup of 0.
using Curve = std::vector<Step>;

struct Percentile {
  std::string_view name;
  double share;
};
inline constexpr std::array<Percentile, 3> kPercentiles = {{{"p50", 0.5}, {"p95", 0.95}, {"p99", 0.99}}};

template <typename Value>
using ByPercentile = std::array<Value, kPercentiles.size()>;

enum class Verdict { kGain, kContention, kNoGain, kNotEnoughData };

// A row of a tree of calls, or of callers: a frame, and those that follow it with no other way to go.
struct TreeRow {
  std::size_t depth = 0;
  double share = 0;  // Of the sampled time; or, among callers, of the target's.
  std::vector<profile::Frame> frames;
  std::optional<Bounded> gain;  // Of a frame's call, line or thread, at the first point.
  bool is_shared = false;       // That target is reached in other ways too, and the gain is for all of them.
};

using Tree = std::vector<TreeRow>;

// What virtual speedups alone say of a target.
struct BySpeedups {
  Bounded slope;
  std::optional<double> slope_error;  // One standard deviation of its noise alone, also from a single experiment.
  Bounded gain;
  bool is_relative = false;  // In a job, where all but the target is slowed in place of a virtual speedup.
};

// How a target's gain was checked by the other method.
enum class Check {
  kNone,       // One method has too little to say.
  kConfirmed,  // They agree on small changes.
  kAtMost,     // Slowing it costs more than speeding it up gains.
  kTied,       // Slowing it costs, and speeding it up gains nothing: another path takes just as long.
  kDisputed,   // They disagree in another way, for which pauses are the likely cause.
};

// What speeding up one target does to one point.
struct Finding {
  profile::KnownTarget target;
  Bounded slope;
  Bounded best_gain;  // Of the fitted curve, at `best_speedup`. For contention, the loss at the largest speedup.
  double best_speedup = 0;
  std::optional<double> levels_off_at;
  Verdict verdict = Verdict::kNotEnoughData;
  double sample_share = 0;
  std::size_t experiments = 0;  // Baselines are not counted.
  double phase_factor = 1;
  Curve curve;
  std::optional<ByPercentile<Curve>> percentiles;  // The last is empty under an open load.
  std::optional<Interval> noise;                   // The interval of `best_gain` before doubts widened it.
  std::optional<double> waiting_share;             // Of its sampled time. Missing where the runs did not record it.
  profile::TargetId id{};
  std::optional<BySpeedups> speedups;
  std::optional<Bounded> slowdown;  // Its slope by real slowdowns.
  Check check = Check::kNone;
  std::string doubt;  // The id of the one that took the verdict away, if any did.
};

// Why a target matters.
struct Reason {
  std::string thread;                        // The one that runs most of it.
  std::optional<profile::WaitPlace> waiter;  // Where waits grow most when it is slowed, if any do.
  // Where its gain ends, or where it ties: the busiest line of the thread that waits.
  std::optional<profile::Target> next_limit;
};

// What a target's time on one rank of a job, or on one group of ranks, adds to its slope.
struct RankSlope {
  std::string name;
  Bounded slope;
  double activity = 0;
};

struct RankedTarget : Finding {
  std::optional<Finding> before;
  bool untried_before = false;   // The baseline has this code, but no experiment on it.
  std::string callee;            // Of a call: the function in which it spends most.
  std::string same_as;           // The location of the target before it that stands for its chain, if another does.
  Tree callers;                  // Only of a leading line that is reached in several ways.
  std::optional<Reason> reason;  // Only of leaders and ties.
  std::vector<RankSlope> ranks;  // Only of those, in a job. Largest first.
};

struct GoneTarget : Finding {
  bool untried_now = false;  // The code is still there, with no experiment on it.
};

// A target that was edited or became faster since the baseline.
struct Change {
  profile::KnownTarget target;  // As it was.
  double speedup = 0;           // The share of its time per visit that went away.
  Bounded predicted;            // For that speedup, by the baseline.
};

struct EarlierPoint {
  std::optional<double> baseline;
  std::vector<GoneTarget> gone;
  std::optional<Bounded> delivered;  // The share of the cost that really went away.
  std::vector<Change> changes;       // Largest prediction first.
};

// Something that the runs showed, and that bears on a point's verdicts.
struct Doubt {
  std::string id;
  std::string reason;      // A lower-case clause.
  bool withholds = false;  // Otherwise it widens intervals.
};

// The slopes of all of a program's parts, added up. They must come to about 1.
struct SumCheck {
  Bounded sum;
  bool passes = true;
};

// A thread whose effect on a point may come later than a slice can see.
struct Lag {
  enum class State { kOpen, kRuledOut, kFound };

  profile::TargetId thread{};
  std::string name;
  double activity = 0;
  bool falls_behind = false;  // When it is slowed. Otherwise that is not known yet.
  State state = State::kOpen;
  Bounded late_slope;            // What the effect adds to its slope.
  profile::Nanoseconds spell{};  // The longest for which it was slowed.

  // The effect was found, or is likely.
  bool adds_to_gains() const { return late_slope.value > 0; }
};

// The part of the runs in which a point is reached.
struct Phase {
  double share = 0;
  profile::Nanoseconds start{};  // Since a run began: the earliest, and the latest.
  profile::Nanoseconds end{};
};

// How long a target runs in a point's baselines.
struct TargetCost {
  double per_visit = 0;
  double samples = 0;  // That this is known from.
};

// Where a server's processor time goes, for a load that sets the throughput itself.
struct ProcessorTime {
  struct Share {
    profile::KnownTarget target;
    double per_visit = 0;
  };

  double per_visit = 0;
  std::vector<Share> targets;  // Most first.
};

// What a run that had a budget cost, and what more time would bring.
struct BudgetReport : profile::Spending {
  struct Surer {
    double reach = 0;  // Of the leader's interval. Zero if there is no leader yet.
    profile::Nanoseconds time{};
  };

  std::optional<Surer> surer;  // Missing if more time would hardly narrow that interval.
};

// Slowing every rank of a job by a factor must slow the job by as much, less the time that cannot be slowed.
struct Control {
  Bounded ratio;  // Of what it cost to its dose.
  bool passes = true;
};

struct PointReport {
  profile::Point point;
  std::optional<std::string> host;
  double visits = 0;
  std::size_t experiments = 0;  // Baselines included.
  std::optional<double> baseline;
  std::optional<ByPercentile<double>> baseline_percentiles;
  std::vector<RankedTarget> targets;  // Best first.
  std::optional<EarlierPoint> before;
  std::vector<Doubt> doubts;
  std::optional<SumCheck> sum;  // Missing without slowdowns.
  std::vector<Lag> lags;
  std::optional<double> slowed_by;  // The share of its visits that the experiments cost the runs.
  std::optional<Phase> phase;       // Missing if it is reached throughout.
  std::optional<Bounded> cost;      // Like `baseline`, with the stalls, and with an interval for comparing builds.
  std::map<std::string, TargetCost> target_costs;  // By location.
  std::optional<ProcessorTime> processor_time;
  std::optional<BudgetReport> budget;
  std::optional<Control> control;
};

struct SampleShare {
  profile::KnownTarget target;
  double share = 0;
};

struct RunSummary {
  profile::Startup startup;
  profile::Nanoseconds duration{};
};

// The runs that had the same binaries, command line and label.
struct Build {
  std::size_t number = 0;  // From 1, in the order of their first runs.
  std::string label;
  std::vector<std::string> command;
  std::vector<profile::Binary> binaries;
  std::vector<std::size_t> runs;  // Indices into the profile that it was found in, oldest first.
  std::size_t experiments = 0;
  profile::Nanoseconds time{};  // When its latest run began.
  bool shown = false;
};

struct UnattributedShare : profile::Unattributed {
  double share = 0;
};

struct Report {
  profile::TargetKind by = profile::TargetKind::kLine;
  std::vector<profile::TargetKind> kinds;  // Those that have experiments.
  std::vector<PointReport> points;         // Most data first.
  std::vector<SampleShare> samples;        // Hottest first.
  std::optional<double> unattributed_share;
  std::vector<RunSummary> runs;
  std::vector<std::string> notes;
  std::vector<UnattributedShare> unattributed;  // Most first.
  std::vector<Build> builds;
  Tree tree;                              // Only in a report by call.
  std::optional<profile::Stacks> stacks;  // Of all the runs. Only there, or in the first report for a page.
};

}  // namespace causal::analysis
