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
