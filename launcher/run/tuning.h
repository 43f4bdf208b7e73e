// Every constant of the recorder and the planner that was chosen by measurement, with its reason.
// They decide what is tried and for how long, and never what a slice is taken to mean.
#pragma once

#include <algorithm>

#include "delay/time.h"

namespace causal::tuning {

// ---- The sampling period. Without perf events the scheduler's tick decides instead. ----

inline constexpr Duration kShortestPeriod = 750us;
inline constexpr Duration kLongestPeriod = 3ms;

// A sample takes a few microseconds on most machines, and thirty in a virtual machine within another. Samples stretch
// computing but not timers, so they must stay near 1.5% of the time for the sake of truth as well as of cost.
constexpr Duration period_for(Duration sample_cost) {
  return std::clamp<Duration>(64 * sample_cost, kShortestPeriod, kLongestPeriod);
}

// ---- Rates ----

// Samples kept of each kind of stretch. A share is then known to about 3 points, and follows a change of phase quickly.
inline constexpr std::size_t kSamplesKept = 256;
// A band of age with fewer samples is pooled with its neighbour.
inline constexpr int kLeastSamplesOfBand = 6;
// With so many samples, bands that are full only by chance overstate a target by under 2%.
inline constexpr int kLeastSamplesOfFullBand = 20;
// What a sample's delivery can take beyond what the runtime measures.
inline constexpr Duration kMostLateness = 12us;

// ---- Slices ----

// Between two looks at a program that offers nothing to measure yet.
inline constexpr Duration kIdlePoll = 5ms;
// Short slices answer soonest and cancel drift best. With fixed targets there is no search to hurry.
inline constexpr Duration kShortestLeadIn = 4ms;
inline constexpr Duration kShortestFixedLeadIn = 16ms;
// Lead-ins grow with the run up to this, which keeps a long run's profile small.
inline constexpr Duration kLongestUsualLeadIn = 50ms;
// How often they are doubled, at most, while queues are seen to outlast them.
inline constexpr int kMostDoublings = 5;
// The share by which a queue must change a baseline for that, and how surely. It is asked again after each baseline.
inline constexpr double kLeastTransient = 0.025;
inline constexpr double kSureTransient = 0.998;
// Visits that each working thread makes before a window opens: the one in hand, and one at the new speed.
inline constexpr int kRoundsOfLeadIn = 2;
// A point is measured in a slice that is paced by another only if so many of its visits fit.
// Where many threads visit it, a window also lasts for this many visits of each.
inline constexpr int kLeastVisits = 3;

// ---- Slowdowns ----

// A slowed target takes longer by a share that follows the noise of a pair. On the corpus, where that noise is 10 to
// 20%, a dose of 1 left two thirds of the error of a dose of a half.
inline constexpr double kDosePerNoise = 8;
inline constexpr double kLeastDose = 0.25;
inline constexpr double kLargestDose = 1;
// A dose that moves the bottleneck adds to that noise, and makes a shorter path look like a gain. So the first pairs,
// which decide a short run before virtual speedups can check them, have the least dose.
inline constexpr int kPairsAtLeastDose = 24;
inline constexpr double kLeastDoseOfSpell = 0.5;
// The share of the time that they get. While their slopes do not add up, it is only enough to see whether that lasts.
inline constexpr double kShareOfSlowdowns = 0.5;
inline constexpr double kShareOfFailedSlowdowns = 0.15;
// A late effect changes every gain, and only spells can settle it.
inline constexpr double kShareWhileLagIsLikely = 0.85;
// The first pairs, and this share of the rest, slow whole threads. Those tell most of the many small lines.
inline constexpr int kPairsOfThreadsFirst = 4;
inline constexpr double kShareOfThreadPatterns = 0.15;
// Of the other pairs, this share slows calls and not lines.
inline constexpr double kShareOfCallPatterns = 0.3;
// In one pattern. Calls are looked for in every frame of a sample, which takes time.
inline constexpr std::size_t kMostSlowedThreads = 16;
inline constexpr std::size_t kMostSlowedCalls = 24;
// Between two looks at which targets are running.
inline constexpr int kPairsPerRenewal = 8;
// A target that runs for less of the time would change no slice by enough to be seen.
inline constexpr double kLeastSlowedActivity = 0.005;

// Spells lengthen with the run, so that they see ever later effects.
constexpr Duration spell_length(Duration elapsed) { return std::clamp<Duration>(elapsed / 8, 1s, 30s); }
inline constexpr double kLeadInOfSpell = 0.25;
// A point that stays away for longer has ended.
inline constexpr Duration kLongestStallInSpell = 3s;
// A thread in a spell is slowed as a whole, so its lines are not told apart meanwhile. Once late effects have been
// ruled out, spells get only this share of the slowdowns' time.
inline constexpr double kShareOfIdleSpells = 0.25;
// Spells have no baselines, so they must not be a large part of a short run.
inline constexpr Duration kTimeBeforeSpells = 4s;

// ---- The search ----

// A target that was sampled this lately is running.
inline constexpr Duration kRecent = 100ms;
// The share of experiments that go to any running target, so that one bad slice buries none. It is twice as
// large once slowdowns do the search.
inline constexpr double kExploration = 0.1;
// Among those, what a target that has a verdict counts for beside one that has none.
inline constexpr double kWorthOfJudged = 0.1;
// Squared weights find the leaders soonest, but would leave a line that gains a few percent without a verdict for
// minutes. So after this many experiments, every other one is spread more widely.
inline constexpr int kExperimentsOfSearch = 64;
// From then on, one experiment in so many goes to a side kind. Calls get this share of those, since they are many.
inline constexpr int kExperimentsPerSide = 3;
inline constexpr double kShareOfCalls = 0.8;
// A target of a side kind is worth trying if it runs for this share of the time, and has at most that of the samples.
inline constexpr double kLeastSideActivity = 0.02;
inline constexpr double kMostSideShare = 0.95;
// A falling curve is worth knowing, but only this share of what a rising one is.
inline constexpr double kWorthOfContention = 0.2;
// With fewer experiments than this a target needs its size known, not the shape of its curve.
inline constexpr int kExperimentsBeforeShape = 4;
// The share of real time for which the world may stand still. Beyond it an experiment measures little for its cost.
inline constexpr double kMostStopped = 0.85;
// An overrun halves that share, and each later experiment adds this much.
inline constexpr double kRecovery = 0.005;

// ---- Jobs ----

// Threads of ranks in one pattern, and the share of the pairs that slow whole ranks.
inline constexpr std::size_t kMostSlowedRanks = 128;
inline constexpr double kShareOfRankPatterns = 0.4;
// An order reaches the ranks at different times, which a lead-in must cover. It grows with the run, up to the second.
inline constexpr Duration kShortestJobLeadIn = 10ms;
inline constexpr Duration kLongestJobLeadIn = 100ms;
// Relative speedups take 1 / (1 - speedup) times as long, and magnify whatever is not slowed by as much.
inline constexpr double kRelativeSpeedups[] = {0.3, 0.5, 0.7};
inline constexpr double kLargestRelativeSpeedup = 0.9;
// The share of a job's time that pairs get: in a search, and where the user has chosen the experiments.
inline constexpr double kShareOfJobPairs = 0.4;
inline constexpr double kShareOfFixedJobPairs = 0.15;

// ---- Budgets, and load from outside ----

// The share of its speed that a busy program is taken to lose to sampling alone. The corpus loses 4 to 10%.
inline constexpr double kCostOfSampling = 0.08;
// Under a longest pause a thread cannot be paused for more than two thirds of the time.
inline constexpr double kMostStoppedByShortPauses = 0.6;
// Where no virtual speedups are made, the rest of the time goes to baselines.
inline constexpr double kShareOfSlowdownsAlone = 0.8;
// A dose must not use up a server's spare time, or a fixed load would seem to follow its speed. One that is busier than
// this counts as saturated, since no useful dose is that small.
inline constexpr double kSaturated = 0.9;

// ---- The watchdog ----

// How long the world may stand still unasked, beyond half of the time.
inline constexpr Duration kMostStandstill = 50ms;
// No speedup makes a program this many times slower than it ever is by itself, in virtual time.
inline constexpr double kMostSlowdown = 3;

}  // namespace causal::tuning
