#include <gtest/gtest.h>
#include <sys/mman.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <random>

#include "single_step.h"
#include "unwind/stack_walker.h"

using Routine = void(void (*)());
extern "C" Routine plant_return_addresses, pushes_without_table, keeps_sp_in_register, keeps_sp_on_stack,
    has_empty_table, has_partial_table, calls_with_sp_in_register, leaves_loop_in_the_middle, may_abort,
    has_frame_expressions, plt_entry_of_mold, hides_its_return;

namespace causal::testing {
namespace {

// Two call sites take turns, above a stack that is full of a third one's return address. A walk from that one would be
// complete, and wrong.
Walks walk_through(Routine* routine) {
  return walk_at_every_instruction([&] {
    for (int round = 0; round < 2; ++round) {
      plant_return_addresses(nullptr);
      routine([] {});
      routine([] {});
    }
  });
}

void expect_every_walk_right(Routine* routine) {
  const Walks walks = walk_through(routine);
  EXPECT_GT(walks.right, 500U);
  EXPECT_EQ(walks.cut_short + walks.wrong, 0U) << walks;
}

TEST(Assembly, PushesWithoutATable) { expect_every_walk_right(pushes_without_table); }
TEST(Assembly, RealignsAndKeepsTheStackPointerInARegister) { expect_every_walk_right(keeps_sp_in_register); }
TEST(Assembly, RealignsAndKeepsTheStackPointerOnTheStack) { expect_every_walk_right(keeps_sp_on_stack); }
TEST(Assembly, HasATableThatDescribesNothing) { expect_every_walk_right(has_empty_table); }
TEST(Assembly, HasATableThatLeavesSomethingOut) { expect_every_walk_right(has_partial_table); }
TEST(Assembly, CallsOthersWithTheStackPointerInARegister) { expect_every_walk_right(calls_with_sp_in_register); }
TEST(Assembly, LeavesALoopInTheMiddleByATailCall) { expect_every_walk_right(leaves_loop_in_the_middle); }
TEST(Assembly, HasACallThatNeverReturns) { expect_every_walk_right(may_abort); }
TEST(Assembly, HasFrameExpressions) { expect_every_walk_right(has_frame_expressions); }
TEST(Assembly, IsAPltEntryOfMold) { expect_every_walk_right(plt_entry_of_mold); }

TEST(Assembly, WhoseReturnCannotBeFoundGetsNoCaller) {
  const Walks walks = walk_through(hides_its_return);
  EXPECT_EQ(walks.wrong, 0U) << walks;
  EXPECT_EQ(walks.cut_short, 4U * 4) << walks;
}

// One page of code between two that cannot be read.
class GeneratedCode : public ::testing::Test {
 protected:
  static constexpr std::size_t kPage = 4096;

  GeneratedCode() { mprotect(page_, kPage, PROT_READ | PROT_WRITE | PROT_EXEC); }
  ~GeneratedCode() override { munmap(page_ - kPage, 3 * kPage); }

  std::uint8_t* page_ =
      static_cast<std::uint8_t*>(mmap(nullptr, 3 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) + kPage;
};

TEST_F(GeneratedCode, IsReadAnewWhenItChanges) {
  for (const std::uint8_t size : {24, 104}) {
    // sub $size, %rsp; call *%rdi; add $size, %rsp; ret
    const std::array<std::uint8_t, 11> code{0x48, 0x83, 0xec, size, 0xff, 0xd7, 0x48, 0x83, 0xc4, size, 0xc3};
    void* const start = std::memcpy(page_ + kPage - code.size(), code.data(), code.size());
    expect_every_walk_right(reinterpret_cast<Routine*>(start));
  }
}

TEST_F(GeneratedCode, OfRubbishCausesNoFaultAndLeavesErrnoAlone) {
  std::mt19937_64 random(1);
  std::array<std::uintptr_t, 256> stack{};
  const auto low = reinterpret_cast<std::uintptr_t>(stack.data()), code = reinterpret_cast<std::uintptr_t>(page_);
  std::size_t with_caller = 0;
  errno = 0;
  for (int round = 0; round < 20; ++round) {
    for (std::size_t i = 0; i < kPage; ++i) page_[i] = i % 23 == 0 ? 0xc3 : i % 23 == 9 ? 0xe8 : random();
    for (std::uintptr_t& word : stack) word = random() % 4 == 0 ? random() : code - 100 + random() % (kPage + 200);
    for (std::uintptr_t pc = code - 16; pc < code + kPage + 16; pc += 3) {
      std::array<std::uintptr_t, 8> addresses{};
      const unwind::Registers from{pc, low + random() % 128 * 8, low + random() % 4096};
      const unwind::Walk walk = unwind::walk_stack(from, {low, low + sizeof stack}, addresses.data(), addresses.size());
      ASSERT_FALSE(walk.complete);
      with_caller += walk.depth > 1 ? 1 : 0;
    }
  }
  EXPECT_GT(with_caller, 0U);
  EXPECT_EQ(errno, 0);
}

}  // namespace
}  // namespace causal::testing
