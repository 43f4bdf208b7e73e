// The timer method's reasoning, on samples that are made up for code of this program. No split lock is ever taken.
#if defined(__x86_64__)

#include "tools/split_lock/evidence.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <csetjmp>
#include <csignal>

asm(R"(
  .pushsection .text
  .globl plain_lock, plain_lock_end, joined_lock, joined_lock_end
  .type plain_lock, @function
  .type joined_lock, @function
plain_lock:
  lock addq $1, (%rdi)
plain_lock_end:
  ret
  .size plain_lock, . - plain_lock
joined_lock:
  test %esi, %esi
  jz 1f
  lock addq $1, (%rdi)
1:
joined_lock_end:
  ret
  .size joined_lock, . - joined_lock
  .popsection
)");

extern "C" {
void plain_lock(char* address);
void joined_lock(char* address, int takes_lock);
extern const char plain_lock_end[], joined_lock_end[];
alignas(64) char evidence_lines[128];
}

namespace causal::split_lock {
namespace {

sigjmp_buf recovery;

class TimerEvidence : public ::testing::Test {
 protected:
  void SetUp() override { spaces_.adopt(getpid()); }

  bool sample(const void* code, const char* rdi) {
    counters::Sample taken{
        .process = getpid(), .thread = gettid(), .registers = std::vector<std::uint64_t>(kRegisters)};
    taken.code = counters::Address{reinterpret_cast<std::uint64_t>(code)};
    taken.registers[5] = reinterpret_cast<std::uint64_t>(rdi);
    return evidence_.add(taken, std::chrono::steady_clock::now().time_since_epoch(), 7).has_value();
  }

  static bool has_breakpoints() { return Breakpoint::set(gettid(), counters::Address{0x10000}).has_value(); }

  counters::AddressSpaces spaces_;
  Evidence evidence_{Method::kTimer, spaces_};
};

TEST_F(TimerEvidence, ASampleOnOrJustAfterASplitLockNamesItsVariable) {
  EXPECT_TRUE(sample(plain_lock_end, evidence_lines + 62));
  EXPECT_TRUE(sample(reinterpret_cast<void*>(plain_lock), evidence_lines + 62));
  EXPECT_FALSE(sample(plain_lock_end, evidence_lines + 56));
  const std::vector<Finding> findings = evidence_.findings();
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].instruction, "lock add");
  EXPECT_EQ(findings[0].tally.weight, 14U);
  EXPECT_EQ(findings[0].operands.at(0).variable, "evidence_lines+62");
}

TEST_F(TimerEvidence, ALockThatMayHaveBeenJumpedOverIsNotAccused) {
  for (int i = 0; i < 5; ++i) {
    EXPECT_FALSE(sample(joined_lock_end, evidence_lines + 62));
    joined_lock(evidence_lines + 62, 0);
    joined_lock(evidence_lines, 1);
    evidence_.poll();
  }
  EXPECT_TRUE(evidence_.hits().empty());
  EXPECT_EQ(evidence_.findings().size(), has_breakpoints() ? 0U : 1U);
}

TEST_F(TimerEvidence, ABreakpointConfirmsALockThatIsReachedWithASplitAddress) {
  if (!has_breakpoints()) GTEST_SKIP();
  // The breakpoint comes before the instruction, and the fault on this page keeps the bus from being locked.
  auto* const page = static_cast<char*>(mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  EXPECT_FALSE(sample(joined_lock_end, page + 62));
  struct sigaction recover {};
  struct sigaction usual {};
  recover.sa_handler = [](int) { siglongjmp(recovery, 1); };
  sigaction(SIGSEGV, &recover, &usual);
  if (sigsetjmp(recovery, 1) == 0) joined_lock(page + 62, 1);
  sigaction(SIGSEGV, &usual, nullptr);
  munmap(page, 4096);
  evidence_.poll();
  EXPECT_EQ(evidence_.hits().size(), 1U);
}

}  // namespace
}  // namespace causal::split_lock

#endif
