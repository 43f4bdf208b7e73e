#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <memory>
#include <random>
#include <thread>

#include "heap/block_table.h"
#include "heap/sampler.h"
#include "heap/stack_memo.h"
#include "heap/tally.h"
#include "heap/word_map.h"

namespace causal::heap {
namespace {

void compare_with_a_map(BlockTable& table, PrivateMemory& memory, std::uintptr_t base, std::uint64_t slots) {
  std::mt19937_64 random(base);
  std::map<std::uintptr_t, std::uint64_t> expected;
  for (int step = 0; step < 40'000; ++step) {
    const std::uintptr_t address = base + random() % slots * 16;
    const bool is_there = expected.contains(address);
    const std::uint64_t old_size = is_there ? expected[address] : 0;
    std::optional<Block> old;
    if (random() % 2 == 0) {
      Block block{expected[address] = random() >> 17};
      if (table.insert(address, block, memory) == BlockTable::Insertion::kReplaced) old = block;
      ASSERT_TRUE(table.may_hold(address));
    } else {
      old = table.remove(address);
      expected.erase(address);
    }
    ASSERT_EQ(old.has_value(), is_there);
    ASSERT_EQ(old.value_or(Block{}).size, old_size);
  }
}

TEST(BlockTable, BehavesAsAMapWhetherSparseOrDenseWithThreadsSharingRegions) {
  for (const std::uint64_t slots : {5, 300, 20'000}) {
    const auto table = std::make_unique<BlockTable>();
    PrivateMemory memory{};
    constexpr std::uintptr_t kBase = 0x7f00'ffff'ff00;  // Across the edge of a directory entry.
    std::thread other([&] { compare_with_a_map(*table, memory, kBase + 8, slots); });
    compare_with_a_map(*table, memory, kBase, slots);
    other.join();
  }
}

TEST(StackMemo, KnowsAStackOnlyWhileEveryDecidingWordIsTheSame) {
  std::array<std::uintptr_t, 16> stack{1, 2, 3, 4, 5, 6, 7, 8};
  const auto at = [&](std::size_t index) { return reinterpret_cast<std::uintptr_t>(&stack.at(index)); };
  const auto memo = std::make_unique<StackMemo>();
  memo->remember(at(0), std::array{at(1), at(3), at(6)}, 71);
  stack[2] = 99;
  EXPECT_EQ(memo->find(at(0)), 71U);
  EXPECT_EQ(memo->find(at(1)), 0U);
  std::swap(stack[3], stack[6]);
  EXPECT_EQ(memo->find(at(0)), 0U);
  memo->remember(at(0), std::array{at(1), at(3), at(7)}, 72);
  EXPECT_EQ(memo->find(at(0)), 72U);
}

TEST(WordMap, FindsWhatWasInsertedUntilItIsCleared) {
  PrivateMemory memory{};
  WordMap map{};
  for (std::uint64_t key = 0; key < 50'000; ++key) map.insert(key * 4096, key + 1, memory);
  for (std::uint64_t key = 0; key < 50'000; ++key) ASSERT_EQ(map.find(key * 4096), key + 1);
  EXPECT_EQ(map.find(1), 0U);
  map.clear(memory);
  EXPECT_EQ(map.find(4096), 0U);
}

TEST(Sampler, WeighsABlockByTheInverseOfItsChance) {
  for (const std::uint64_t size : {1, 100, 50'000, 500'000, 5'000'000, 500'000'000}) {
    const auto bytes = static_cast<double>(size);
    const double chance = -std::expm1(-(bytes + 1) / 500'000);
    const Weight weight = weight_of(size, size, 500'000);
    EXPECT_NEAR(weight.bytes, bytes / chance, 0.51) << size;
    EXPECT_NEAR(weight.blocks, kPartsOfSampledBlock / chance, 0.51) << size;
  }
}

TEST(Sampler, IsUnbiasedAndKnowsItsVarianceForEverySize) {
  constexpr std::uint64_t kPeriod = 1000;
  constexpr int kRuns = 400, kBlocks = 1000;
  std::uint64_t random = 1;
  for (const std::uint64_t size : {8, 100, 1000, 3000}) {
    const auto truth = static_cast<double>(size * kBlocks);
    double error = 0, squared_error = 0, claimed_variance = 0;
    for (int run = 0; run < kRuns; ++run) {
      double estimate = 0;
      std::uint64_t gap = draw_gap(random, kPeriod);
      for (int block = 0; block < kBlocks; ++block) {
        if (passes_unsampled(gap, size)) continue;
        gap = draw_gap(random, kPeriod);
        const Weight weight = weight_of(size, size, kPeriod);
        estimate += static_cast<double>(weight.bytes);
        claimed_variance += static_cast<double>(weight.variance * kPeriod);
      }
      error += estimate - truth;
      squared_error += (estimate - truth) * (estimate - truth);
    }
    EXPECT_LT(std::abs(error), 3.5 * std::sqrt(squared_error)) << size;
    EXPECT_NEAR(claimed_variance / squared_error, 1, 0.25) << size;
  }
}

TEST(Tally, RemembersItsSumsAtThePeakAndAtTheCut) {
  shared::Tally tally{};
  const auto change = [&](std::int64_t peak, std::uint32_t cut, std::int64_t bytes) {
    preserve(tally, peak, cut);
    tally.now[kLiveBytes] += bytes;
  };
  change(0, 0, 100);
  EXPECT_EQ(sums_at_peak(tally, 100)[kLiveBytes], 100);
  change(100, 0, -30);
  change(100, 1, -20);
  EXPECT_EQ(sums_at_peak(tally, 100)[kLiveBytes], 100);
  EXPECT_EQ(sums_at_cut(tally, 1)[kLiveBytes], 70);
  EXPECT_EQ(sums_at_cut(tally, 2)[kLiveBytes], 50);
  EXPECT_EQ(sums_at_peak(tally, 500)[kLiveBytes], 50);
}

}  // namespace
}  // namespace causal::heap
