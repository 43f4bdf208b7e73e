// Every constant of the estimator that was chosen by measurement or by judgement, with its reason.
// Gains and shares are fractions. doubt_rules.cpp has the table of how far each doubt widens an interval.
#pragma once

#include <cstddef>

namespace causal::tuning {

// ---- Stalls ----

// A slice must be slower than its like by this share to have stalled, however steady the rest are.
inline constexpr double kLeastStall = 0.1;
// More stalls than this average out. Leaving them out then costs more truth than it saves noise.
inline constexpr std::size_t kMostStalls = 10;
// Stalls that take more than this share of the time are the program's own, unless there are only one or two.
inline constexpr double kMostStalledShare = 0.2;
// From this share of the time up, the report tells of them.
inline constexpr double kNotableStalls = 0.03;

// ---- Queues ----

// The share of a run that may be left out because its lead-ins were too short. More would cost more than it mends.
inline constexpr double kMostUnsettledShare = 0.4;

// A load is open if its rate rises by less than this share of what its latency falls by.
inline constexpr double kLeastResponseOfRate = 0.25;

// Under load from outside, the throughput follows the program's speed if its slopes surely add up to more than the
// first. Otherwise the load's rate is fixed, if they surely add up to less than the second.
inline constexpr double kLeastSumOfClosedLoad = 0.1;
inline constexpr double kMostSumOfFixedLoad = 0.3;
// A target that has more of its time in calls which outlast the longest pause was not slowed enough for a verdict.
inline constexpr double kMostTooLong = 0.2;

// ---- Noise ----

// Degrees of freedom that the noise of other targets' experiments is worth, to a target with few of its own.
inline constexpr double kMostBorrowed = 6;
// Sampling slows a program by about this share, and not every line alike. No number of experiments averages that out.
inline constexpr double kOwnDisturbance = 0.025;

// ---- Activity ----

// Samples and charges measure a target's time differently, and may differ by this share: one standard deviation.
inline constexpr double kActivityMismatch = 0.05;
// Gains are scaled up by at most this factor. Beyond it they would rest on time that no experiment saw.
inline constexpr double kLargestPhaseFactor = 2;

// ---- Slowdowns ----

// With fewer pairs, their noise is not known well enough for an interval.
inline constexpr std::size_t kFewestPairs = 6;
// Targets that get a coefficient. The work grows with the cube of this.
inline constexpr std::size_t kMostFactors = 192;
// How far the weight of a line or a call is from that of what surrounds it, as a standard deviation: at first, for most
// of them, and for the share that stand apart. Against one spread for all, this took a fifth off the corpus's errors.
inline constexpr double kSpreadOfCode = 0.2;
inline constexpr double kSpreadOfAlike = 0.03;
inline constexpr double kSpreadOfApart = 0.4;
inline constexpr double kShareApart = 0.15;
inline constexpr int kRoundsOfSpreads = 2;
// Real gains differ from slopes by about this share, since a hold is not the mirror of a real change.
inline constexpr double kSlopeMismatch = 0.12;
// The most that a pair's loss may exceed what its dose explains.
inline constexpr double kMostLossByChance = 0.3;
// By how much two slices, or two spells, differ by chance on a usual machine. It matters only while there are few.
// Spells are not taken to be quieter than the program's pairs.
inline constexpr double kUsualNoiseOfPairs = 0.05;
inline constexpr double kUsualNoiseOfSpells = 0.07;
// A line belongs to a phase if its share of the baselines is off by so many variances.
inline constexpr double kClearPhase = 4;
// The slopes' sum may miss 1 by this much beyond its noise.
inline constexpr double kMostMissedBySum = 0.2;

// A knee agrees with a slope if it is within this much speedup of where that slope reaches the same gain.
inline constexpr double kSlackOfKnee = 0.15;
// A target ties with another path if speedups surely gain under this share of what its slope says.
inline constexpr double kTiedShare = 0.25;
// How far a single experiment may be off, in standard deviations of the noise that it borrows.
inline constexpr double kErrorsOfOneExperiment = 2;
// Each of two tied paths has a weight of a half.
inline constexpr double kLeastWeightOfTie = 0.35;
// Fewer experiments may all have met a stall.
inline constexpr std::size_t kFewestForTie = 10;
// A thread waits for a target if its waiting surely grows by this share of what the point loses.
inline constexpr double kLeastWaiting = 0.1;

// ---- Relative speedups ----

// The share of a target's slices that is set aside at each end, since one stall of any rank stalls a whole job.
inline constexpr double kTrimmedShare = 0.2;
inline constexpr std::size_t kFewestRelatives = 4;
// A control may miss by this share of its dose beyond its noise. One that cost 1.2 times its dose went with gains that
// were within 3 points, and one that cost 1.6 times with gains that were 7 points off.
inline constexpr double kMostMissedByControl = 0.2;

// ---- Late effects ----

// A thread keeps up if it surely takes less than this share of its holds out of its own work. Batching explains some.
inline constexpr double kMostShortfall = 0.5;
// A backlog that matters ends by holding the whole program to its thread's pace. So a late effect is either none, or
// at least this share of the most that it could be.
inline constexpr double kLeastLateShare = 0.25;
// Only a thread that is seldom idle can be that limit. One that is active and computes for these shares of the time has
// an even chance of it before any spell, and the others a small one.
inline constexpr double kActivityOfBusy = 0.75;
inline constexpr double kComputingOfBusy = 0.5;
inline constexpr double kChanceOfLagIfBusy = 0.5;
inline constexpr double kChanceOfLag = 0.1;
// A late effect is ruled out below this chance, and found above its complement.
inline constexpr double kSureOfLag = 0.025;
// Pairs of spells that it takes to find one. With so many of one thread alone, those that it shared are no longer used.
inline constexpr std::size_t kFewestSpells = 3;

// ---- Chains ----

// Two targets are one if each has this share of its time in the other. Their gains then differ by less than noise.
inline constexpr double kSameSamples = 0.98;

// ---- Curves and verdicts ----

// A knee must lower chi-squared by its 99th percentile, at one degree of freedom.
inline constexpr double kClearKnee = 6.6;
// As a share of the largest speedup. With a later knee, the curve is as good as straight.
inline constexpr double kLatestKnee = 0.85;
// The least that is called a gain, the least loss that is called contention, and the most that "no gain" may hide.
inline constexpr double kLeastGain = 0.005;
inline constexpr double kLeastContention = 0.01;
inline constexpr double kNegligibleGain = 0.03;
// Ten times the cost. Beyond that the program had stopped, for whatever reason.
inline constexpr double kWorstLoss = -9;
// Experiments that each half of the blocks must have of a target, before one half may choose it and the other measure
// it.
inline constexpr std::size_t kFewestInHalf = 5;

}  // namespace causal::tuning
