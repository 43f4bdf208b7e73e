#include "run/recording.h"

#include <gtest/gtest.h>

#include "support/sandbox.h"

namespace causal::run {
namespace {

// Slices last for whole rounds of the busy threads. Counting a large idle pool would leave a short run with a handful.
TEST(Recording, ThreadsWhoseWaitsTimeOutAreNotBusy) {
  const testing::Sandbox sandbox;
  profile::Writer writer(sandbox.path() / "p", profile::Format::kJsonLines);
  const Targets targets;
  Recording recording(writer, targets);
  std::vector<Sample> samples(100, {.weight = 5ms, .waited = true, .was_idle = true});
  samples.push_back({.weight = 5ms});
  samples.push_back({.weight = 5ms, .waited = true});
  recording.add({samples}, 5ms);
  EXPECT_DOUBLE_EQ(recording.busy_threads(), 2);
}

}  // namespace
}  // namespace causal::run
