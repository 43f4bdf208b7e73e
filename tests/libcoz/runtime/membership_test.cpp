#include "protocol/membership.h"

#include <gtest/gtest.h>

#include <memory>
#include <vector>

namespace causal::protocol {
namespace {

// Addresses below 64 are in scope, and 100 to 109 are a spin loop.
class Membership : public ::testing::Test {
 protected:
  Membership() {
    orders->scope_maps[0].length = 128;
    orders->scope_bits[0].set(~std::uint64_t{0});
    orders->spin_loops[0] = {CodeAddress{100}, CodeAddress{110}};
    orders->spin_loop_count = 1;
    Slice& slice = orders->slices[0];
    slice.terms.speedup = 0.8;
    slice.ranges[0] = {CodeAddress{10}, CodeAddress{12}};
    slice.ranges[1] = {CodeAddress{20}, CodeAddress{30}};
    slice.ranges[2] = range_of({.wait = WaitClass::kSleep}, Match::kWait);
    slice.ranges[3] = {CodeAddress{40}, CodeAddress{50}};
    slice.targets[0] = {0.8, Match::kOwner, {0, 1}};
    slice.targets[1] = {0.2, Match::kAnyFrame, {1, 2}};
    slice.targets[2] = {0.4, Match::kWait, {2, 3}};
    slice.target_count = 3;
  }

  delay::Hit hit(std::initializer_list<std::uint64_t> addresses, WaitClass wait = WaitClass::kNone) const {
    Sample sample{.thread_kind = {.key = 77}, .wait = wait};
    for (const std::uint64_t address : addresses) sample.frames[sample.depth++] = CodeAddress{address};
    return hit_of(*orders, sample);
  }

  std::unique_ptr<Orders> orders = std::make_unique<Orders>();
};

TEST_F(Membership, ALineHasOnlyTheSamplesThatItOwns) {
  EXPECT_EQ(hit({11}).share, 1);
  EXPECT_EQ(hit({90, 11}).share, 1);
  EXPECT_EQ(hit({12}).share, 0);
  EXPECT_EQ(hit({5, 11}).share, 0);
}

TEST_F(Membership, AFunctionHasItsCalleesAndTheFirstTargetWins) {
  EXPECT_EQ(hit({5, 25}).share, 0.25);
  EXPECT_EQ(hit({5, 25}, WaitClass::kSleep).share, 0.25);
  EXPECT_EQ(hit({5}, WaitClass::kSleep).share, 0.5);
  EXPECT_EQ(hit({11, 25}, WaitClass::kSleep).share, 1);
}

TEST_F(Membership, ACallerMustLieOutsideTheTarget) {
  orders->slices[0].targets[1] = {0.8, Match::kAnyFrame, {1, 2}, true, {3, 4}};
  EXPECT_EQ(hit({25, 5, 45}).share, 1);
  EXPECT_EQ(hit({25, 5}).share, 0);
  EXPECT_EQ(hit({45, 25}).share, 0);
}

TEST_F(Membership, AThreadHasItsSamplesOutOfScopeTooButNotItsSpinning) {
  Slice& slice = orders->slices[0];
  slice.targets[0] = {0.8, Match::kThread, {0, 1}};
  slice.ranges[0] = range_of({.thread_kind = {.key = 1000}}, Match::kThread);
  EXPECT_EQ(hit({90}).share, 0);
  slice.ranges[0] = range_of({.thread_kind = {.key = 77}}, Match::kThread);
  EXPECT_EQ(hit({90}).share, 1);
  EXPECT_EQ(hit({105}).share, 0);
}

TEST_F(Membership, ASpinBelowTheOwnerCountsForNothing) {
  EXPECT_TRUE(hit({105, 11}).is_spinning);
  EXPECT_EQ(hit({105, 11}).share, 0);
  EXPECT_FALSE(hit({11, 105}).is_spinning);
}

}  // namespace
}  // namespace causal::protocol
