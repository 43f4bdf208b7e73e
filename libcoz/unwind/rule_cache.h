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
  bool find(std::uintptr_t address, FrameRule& rule) const {
    for (const Entry& entry : sets_[set_of(address)].entries) {
      const std::uint64_t word = entry.rule.load(std::memory_order_relaxed);
      if (entry.check.load(std::memory_order_relaxed) == checksum(address, word)) [[likely]] {
        rule = std::bit_cast<FrameRule>(word);
        return true;
      }
    }
    return false;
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

  std::atomic<std::uint64_t> generation_;
  std::array<Set, 1U << kSetBits> sets_;
};

}  // namespace causal::unwind
