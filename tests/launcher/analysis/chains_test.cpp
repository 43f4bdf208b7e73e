#include "analysis/chains.h"

#include <gmock/gmock.h>

#include "analysis/trees.h"

namespace causal::analysis {
namespace {

using namespace std::chrono_literals;
using profile::TargetId;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

// A profile of one file, in which the function at line N is called "fN".
class Contexts : public ::testing::Test {
 protected:
  static constexpr std::uint32_t kLines = 10;

  Contexts() {
    for (const profile::TargetKind kind : {profile::TargetKind::kLine, profile::TargetKind::kCall}) {
      for (std::uint32_t at = 0; at < kLines; ++at) whole.targets.push_back({{kind, "a.c:" + std::to_string(at)}});
    }
    for (std::uint32_t at = 0; at < kLines; ++at)
      run.stacks.frames.push_back({profile::Frame::Role::kInScope, "f" + std::to_string(at), "a.c", at});
  }

  static TargetId line(std::uint32_t at) { return TargetId{at}; }
  static TargetId call(std::uint32_t at) { return TargetId{kLines + at}; }

  // Outermost first.
  void sample(const std::vector<std::uint32_t>& lines, profile::Nanoseconds time) {
    profile::NodeId node = profile::kNoCaller;
    for (const std::uint32_t at : lines) {
      run.stacks.nodes.push_back({node, at});
      node = run.stacks.nodes.size() - 1;
      run.samples[at == lines.back() ? line(at) : call(at)].time += time;
    }
    run.stacks.nodes[node].time = time;
  }

  Chains chains() const { return {whole, {&run}, profile::TargetKind::kCall}; }

  profile::Profile whole;
  profile::Run& run = whole.runs.emplace_back();
};

TEST_F(Contexts, CallsWithOneWayThroughThemAreAChainThatEndsInItsLine) {
  sample({1, 2, 3}, 100ms);
  EXPECT_THAT(chains().members_of(call(1)), ElementsAre(line(3), call(2), call(1)));
  EXPECT_EQ(chains().callee_of(call(1)), "f2");
}

TEST_F(Contexts, AChainEndsWhereWaysPartOrMeet) {
  sample({1, 2, 3, 9}, 60ms);
  sample({1, 4, 9}, 40ms);
  EXPECT_THAT(chains().members_of(call(1)), ElementsAre(call(1)));
  EXPECT_THAT(chains().members_of(call(2)), ElementsAre(call(3), call(2)));
  EXPECT_THAT(chains().members_of(line(9)), ElementsAre(line(9)));
}

TEST_F(Contexts, CallsThatReachEachOtherMakeNoEndlessChain) {
  sample({1, 2, 3}, 100ms);
  sample({2, 1, 3}, 1ms);
  EXPECT_THAT(chains().members_of(call(2)), ElementsAre(line(3), call(2), call(1)));
}

TEST_F(Contexts, ALineHasATreeOfCallersOnlyIfItHasSeveral) {
  sample({1, 2, 9}, 75ms);
  sample({1, 4, 9}, 25ms);
  sample({1, 5}, 50ms);
  const Tree callers = tree_of_callers({&run}, "a.c:9");
  ASSERT_EQ(callers.size(), 2);
  EXPECT_EQ(callers[0].frames.front().function, "f2");
  EXPECT_DOUBLE_EQ(callers[0].share, 0.75);
  EXPECT_EQ(callers[1].frames.front().function, "f4");
  EXPECT_THAT(tree_of_callers({&run}, "a.c:5"), IsEmpty());
}

}  // namespace
}  // namespace causal::analysis
