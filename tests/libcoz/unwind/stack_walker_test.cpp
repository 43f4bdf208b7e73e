#include "unwind/stack_walker.h"

#define UNW_LOCAL_ONLY
#include <gtest/gtest.h>
#include <libunwind.h>
#include <pthread.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <random>
#include <thread>
#include <vector>

#include "frames.h"

namespace causal::unwind {
namespace {

using namespace causal::testing;
using Addresses = std::vector<std::uintptr_t>;

struct Stack {
  std::array<std::uintptr_t, 128> addresses{};
  Walk walk;

  void fill(Registers from, StackBounds bounds) { walk = walk_stack(from, bounds, addresses.data(), addresses.size()); }
  Addresses callers() const { return {addresses.begin() + 1, addresses.begin() + walk.depth}; }
};

Stack stack_by_libunwind(unw_cursor_t& cursor) {
  Stack stack;
  do {
    unw_word_t pc = 0;
    unw_get_reg(&cursor, UNW_REG_IP, &pc);
    stack.addresses[stack.walk.depth++] = unw_is_signal_frame(&cursor) > 0 ? pc : pc - 1;
  } while (stack.walk.depth < stack.addresses.size() && unw_step(&cursor) > 0);
  return stack;
}

int comparisons = 0;

void compare_with_libunwind() {
  unw_context_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  unw_init_local(&cursor, &context);
  const Stack expected = stack_by_libunwind(cursor);
  forget_cached_rules();
  for (const char* cache : {"cold", "warm"}) {
    Stack stack;
    stack.fill(current_registers(), current_stack_bounds());
    EXPECT_TRUE(stack.walk.complete) << cache;
    EXPECT_EQ(stack.callers(), expected.callers()) << cache;
  }
  ++comparisons;
}

void compare_beneath_every_kind_of_frame() {
  comparisons = 0;
  beneath_recursion(compare_with_libunwind, 40);
  beneath_large_frame(compare_with_libunwind);
  beneath_alloca(compare_with_libunwind, 1000);
  beneath_realigned_frame(compare_with_libunwind, 1000);
  beneath_libc(compare_with_libunwind);
  EXPECT_EQ(comparisons, 5);
}

TEST(StackWalker, AgreesWithLibunwindOnTheMainThread) { compare_beneath_every_kind_of_frame(); }

TEST(StackWalker, AgreesWithLibunwindOnAnotherThread) { std::thread(compare_beneath_every_kind_of_frame).join(); }

TEST(StackWalker, WalksThroughASignalFrame) {
  const auto previous = std::signal(SIGUSR1, [](int) { compare_beneath_every_kind_of_frame(); });
  comparisons = 0;
  std::raise(SIGUSR1);
  std::signal(SIGUSR1, previous);
  EXPECT_EQ(comparisons, 5);
}

struct Sample {
  Stack ours;
  Stack expected;
};
std::array<Sample, 100> samples;
std::atomic<std::size_t> sample_count;

void take_sample(int, siginfo_t*, void* context) {
  if (sample_count == samples.size()) return;
  Sample& sample = samples[sample_count++];
  sample.ours.fill(interrupted_registers(*static_cast<ucontext_t*>(context)), current_stack_bounds());
  unw_cursor_t cursor;
  unw_init_local2(&cursor, static_cast<unw_context_t*>(context), UNW_INIT_SIGNAL_FRAME);
  sample.expected = stack_by_libunwind(cursor);
}

TEST(StackWalker, AgreesWithLibunwindWhereverATimerInterruptsLibcAndTheVdso) {
  const auto work = [] {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    char text[64];
    std::snprintf(text, sizeof text, "%ld", now.tv_nsec);
  };
  beneath_libc(work);  // Binds the symbols.
  struct sigaction action {};
  action.sa_sigaction = take_sample;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGPROF, &action, nullptr);
  const itimerval often{{0, 1000}, {0, 1000}}, never{};
  sample_count = 0;
  setitimer(ITIMER_PROF, &often, nullptr);
  while (sample_count < samples.size()) beneath_libc(work);
  setitimer(ITIMER_PROF, &never, nullptr);

  std::size_t complete = 0;
  for (const Sample& sample : samples) {
    if (!sample.ours.walk.complete) continue;
    ++complete;
    // libunwind guesses by the frame pointer in a PLT that has no rules, and so misses the first caller.
    Addresses ours = sample.ours.callers();
    if (ours.size() == sample.expected.callers().size() + 1) ours.erase(ours.begin());
    if (sample.expected.walk.depth + 1 >= sample.ours.walk.depth) {
      EXPECT_EQ(ours, sample.expected.callers());
    }
  }
  EXPECT_GE(complete, 90U);
}

TEST(StackWalker, ReportsOnlyTheLeafOutsideTheBounds) {
  Stack stack;
  stack.fill(current_registers(), {4096, 8192});
  EXPECT_EQ(stack.walk.depth, 1U);
  EXPECT_FALSE(stack.walk.complete);
}

TEST(StackWalker, StopsAtItsCapacity) {
  std::array<std::uintptr_t, 4> addresses{};
  const Walk walk = walk_stack(current_registers(), current_stack_bounds(), addresses.data(), 3);
  EXPECT_EQ(walk.depth, 3U);
  EXPECT_FALSE(walk.complete);
  EXPECT_EQ(addresses[3], 0U);
}

TEST(StackWalker, SurvivesAStackOfRubbish) {
  Stack real;
  real.fill(current_registers(), current_stack_bounds());
  std::mt19937_64 random(1);
  Addresses memory(512);
  const auto low = reinterpret_cast<std::uintptr_t>(memory.data());
  const StackBounds bounds{low, low + memory.size() * sizeof low};
  std::size_t deepest = 0;
  for (int round = 0; round < 500; ++round) {
    for (std::uintptr_t& word : memory) {
      const std::uintptr_t code = real.addresses[random() % real.walk.depth] + random() % 64;
      word = std::array{random(), low + random() % 8192, code, code}[random() % 4];
    }
    Stack stack;
    stack.fill({real.addresses[0], low, low + random() % 512 * 8, 0}, bounds);
    deepest = std::max(deepest, stack.walk.depth);
  }
  EXPECT_GT(deepest, 2U);
}

bool bounds_match_pthreads() {
  pthread_attr_t attributes;
  void* base = nullptr;
  std::size_t size = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &base, &size);
  pthread_attr_destroy(&attributes);
  const auto low = reinterpret_cast<std::uintptr_t>(base);
  const StackBounds bounds = current_stack_bounds();
  return bounds.low == low && bounds.high > current_registers().sp && bounds.high <= low + size;
}

TEST(StackBounds, AreThoseOfACreatedThreadWhoeverMadeItsStack) {
  std::vector<char> own_stack(300'000);
  for (const bool is_own : {false, true}) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (is_own) pthread_attr_setstack(&attributes, own_stack.data(), own_stack.size());
    pthread_t thread;
    bool matched = false;
    const auto check = [](void* result) -> void* { return &(*static_cast<bool*>(result) = bounds_match_pthreads()); };
    ASSERT_EQ(pthread_create(&thread, &attributes, check, &matched), 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
    EXPECT_TRUE(matched) << is_own;
  }
}

TEST(StackBounds, StayThoseOfTheThreadThatForked) {
  int status = -1;
  std::thread([&] {
    const pid_t child = fork();
    if (child == 0) _exit(bounds_match_pthreads() ? 0 : 1);
    waitpid(child, &status, 0);
  }).join();
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace causal::unwind
