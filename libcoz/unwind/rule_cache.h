// Rules by address, for any number of threads and signal handlers at once. Nobody ever waits.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "unwind/frame_rule.h"

namespace causal::unwind {

// An entry is a rule and a checksum of the rule, its address and the generation. One that racing writers have torn,
// or that is older than the last `clear`, fails the check and counts as a miss.
class RuleCache {
 public:
  // Of kind kAbsent if there is none.
  FrameRule find(std::uintptr_t address) const {
    const auto& [newer, older] = sets_[set_of(address)].entries;
    std::uint64_t word = 0;
    if (!matches(newer, address, word) && !matches(older, address, word)) [[unlikely]]
      word = 0;
    return std::bit_cast<FrameRule>(word);
  }

  void insert(std::uintptr_t address, FrameRule rule) {
    auto& [newer, older] = sets_[set_of(address)].entries;
    const auto word = std::bit_cast<std::uint64_t>(rule);
    older.store(newer.rule.load(std::memory_order_relaxed), newer.check.load(std::memory_order_relaxed));
    newer.store(word, checksum(address, word));
  }

  void clear() { generation_.fetch_add(0xd1b54a32d192ed03, std::memory_order_relaxed); }

 private:
  static constexpr unsigned kSetBits = 13;

  struct Entry {
    std::atomic<std::uint64_t> rule;
    std::atomic<std::uint64_t> check;

    void store(std::uint64_t new_rule, std::uint64_t new_check) {
      rule.store(new_rule, std::memory_order_relaxed);
      check.store(new_check, std::memory_order_relaxed);
    }
  };

  struct alignas(32) Set {
    std::array<Entry, 2> entries;
  };

  static std::size_t set_of(std::uintptr_t address) { return (address ^ address >> kSetBits) % (1U << kSetBits); }

  std::uint64_t checksum(std::uintptr_t address, std::uint64_t rule) const {
    return address ^ rule * 0x9e3779b97f4a7c15 ^ generation_.load(std::memory_order_relaxed);
  }

  bool matches(const Entry& entry, std::uintptr_t address, std::uint64_t& rule) const {
    rule = entry.rule.load(std::memory_order_relaxed);
    return __builtin_expect(entry.check.load(std::memory_order_relaxed) == checksum(address, rule), true);
  }

  std::array<Set, 1U << kSetBits> sets_;
  std::atomic<std::uint64_t> generation_;
};

}  // namespace causal::unwind
