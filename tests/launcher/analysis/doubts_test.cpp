#include "analysis/doubts.h"

#include <gtest/gtest.h>

namespace causal::analysis {
namespace {

// A gain of 20%, on which both methods agree, in a run whose threads fought over a lock.
Finding in_a_lock_fight(double sum_of_slopes) {
  const profile::Run run{.notes = {{"lock-fight", "threads fight"}}};
  const profile::Slice baseline;
  const Bounded gain{0.2, Interval{0.17, 0.23}};
  PointReport point{
      .targets = {{{.best_gain = gain, .verdict = Verdict::kGain, .slowdown = gain, .check = Check::kConfirmed}}},
      .sum = SumCheck{{sum_of_slopes, Interval{sum_of_slopes - 0.07, sum_of_slopes + 0.07}}}};
  Doubts({&run}, point.point).apply(point, {{.run = &run, .slice = &baseline}}, 0);
  return point.targets.front();
}

TEST(LockFight, LeavesAGainUnconfirmedWhereTheSlopesAddUp) {
  const Finding finding = in_a_lock_fight(0.98);
  EXPECT_EQ(finding.verdict, Verdict::kGain);
  EXPECT_EQ(finding.check, Check::kNone);
}

TEST(LockFight, WithholdsAGainWhereTheSlopesFallShort) {
  const Finding finding = in_a_lock_fight(0.85);
  EXPECT_EQ(finding.doubt, "lock-fight");
  EXPECT_LE(finding.best_gain.interval.value().low, 0);
  EXPECT_GE(finding.best_gain.interval.value().high, 0.4);
}

}  // namespace
}  // namespace causal::analysis
