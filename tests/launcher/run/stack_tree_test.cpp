#include "run/stack_tree.h"

#include <gtest/gtest.h>

#include <array>

namespace causal::run {
namespace {

// Each letter is a frame, outermost first.
std::string folded(const std::string& letters) {
  std::array<profile::Frame, 26> known;
  std::vector<const profile::Frame*> frames;
  for (const char letter : letters) {
    known.at(letter - 'a').function = letter;
    frames.push_back(&known.at(letter - 'a'));
  }
  profile::Stacks stacks;
  StackTree(stacks).add(frames, profile::Nanoseconds(1), false);
  std::string kept;
  for (profile::NodeId node = 1; node < stacks.nodes.size(); ++node) kept += stacks.frame_of(node).function;
  return kept;
}

TEST(StackTree, FoldsRecursionOfAnyLength) {
  EXPECT_EQ(folded("mrrrrw"), "mrw");
  EXPECT_EQ(folded("mabababaw"), "mabaw");
  EXPECT_EQ(folded("mabbcabcabcw"), "mabcw");
}

// As one does that has no symbol, and stands for all of its library.
TEST(StackTree, KeepsWhatLiesBetweenTwoUsesOfAFrame) { EXPECT_EQ(folded("lmfl"), "lmfl"); }

}  // namespace
}  // namespace causal::run
