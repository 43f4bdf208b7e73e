// What tlb and split-lock know about processors, as pure functions.
#include <gtest/gtest.h>

#include "tools/split_lock/locked_access.h"
#include "tools/split_lock/model_events.h"
#include "tools/split_lock/policy.h"
#include "tools/tlb/events.h"
#include "tools/tlb/huge_pages.h"
#include "tools/tlb/shootdowns.h"

namespace causal {
namespace {

using counters::Address;
using counters::Count;
using counters::Vendor;
using split_lock::LockedAccess;

std::uint64_t config_for(Vendor vendor, int family, int model) {
  const auto event = split_lock::event_for({vendor, family, model}, {});
  return event ? event->encodings.at(0).config : 0;
}

TEST(SplitLockEvent, EachGenerationHasItsOwnCode) {
  EXPECT_EQ(config_for(Vendor::kIntel, 6, 0x55), 0x10f4U);
  EXPECT_EQ(config_for(Vendor::kIntel, 6, 0x6a), 0x10f4U);
  EXPECT_EQ(config_for(Vendor::kIntel, 6, 0x8f), 0x102cU);
  EXPECT_EQ(config_for(Vendor::kIntel, 6, 0x96), 0x40063U);
  EXPECT_EQ(config_for(Vendor::kIntel, 18, 0x03), 0x102cU);
  EXPECT_EQ(config_for(Vendor::kAmd, 0x19, 1), 0x125U);
}

TEST(SplitLockEvent, AnUnknownModelGetsNoGuess) {
  EXPECT_EQ(config_for(Vendor::kIntel, 6, 0xaf), 0U);
  EXPECT_EQ(config_for(Vendor::kIntel, 6, 0x03), 0U);
  EXPECT_EQ(config_for(Vendor::kIntel, 19, 0x55), 0U);
  EXPECT_EQ(config_for(Vendor::kAmd, 0x15, 1), 0U);
  EXPECT_EQ(config_for(Vendor::kOther, 6, 0x55), 0U);
}

TEST(SplitLockEvent, EfficientCoresHaveAnotherCodeOrNone) {
  const std::vector<counters::CorePmu> pmus{{"cpu_core", 4, {0}}, {"cpu_atom", 10, {1}}};
  const auto alder = split_lock::event_for({Vendor::kIntel, 6, 0x97}, pmus).value_or(counters::Event{});
  EXPECT_TRUE(alder.partial);
  EXPECT_EQ(alder.encodings.size(), 1U);
  const auto lunar = split_lock::event_for({Vendor::kIntel, 6, 0xbd}, pmus).value_or(counters::Event{});
  EXPECT_FALSE(lunar.partial);
  EXPECT_EQ(lunar.encodings.at(1).type, 10U);
  EXPECT_EQ(lunar.encodings.at(1).config, 0x863U);
}

TEST(SplitLockPolicy, ItFollowsTheFlagsTheBootOptionAndTheSysctl) {
  using split_lock::policy_for;
  EXPECT_EQ(policy_for("split_lock_detect", "", "5.15.0-91-generic\n", "").effect.find("10 ms"), std::string::npos);
  EXPECT_EQ(policy_for("split_lock_detect", "", "5.8.0\n", "").effect.find("10 ms"), std::string::npos);
  EXPECT_NE(policy_for("split_lock_detect", "", "5.19.0\n", "").effect.find("10 ms"), std::string::npos);
  EXPECT_EQ(policy_for("fpu", "split_lock_detect=fatal", "6.2.0", "1").mode, "undetected");
  EXPECT_EQ(policy_for("split_lock_detect", "ro split_lock_detect=fatal\n", "6.2.0", "1").mode, "fatal");
  EXPECT_EQ(policy_for("bus_lock_detect", "split_lock_detect=ratelimit:5", "6.2.0", "1").mode, "ratelimit:5");
  EXPECT_EQ(policy_for("split_lock_detect", "split_lock_detect=ratelimit:5", "6.2.0", "1").mode, "off");
  EXPECT_NE(policy_for("split_lock_detect", "", "6.2.0", "1\n").effect.find("10 ms"), std::string::npos);
  EXPECT_EQ(policy_for("split_lock_detect", "", "6.2.0", "0\n").effect.find("10 ms"), std::string::npos);
}

std::map<std::uint64_t, LockedAccess> decode(std::vector<std::uint8_t> code) {
  code.push_back(0xc3);
  return split_lock::locked_accesses(code);
}

// With ax = -65, si = 2, di = 0x1'0000'1000 and r9 = 0x9000, for code at 0x400.
std::optional<Address> target_of(const std::vector<std::uint8_t>& code) {
  const std::vector<std::uint64_t> registers{-65ULL, 0, 0, 0, 2, 0x100001000, 0, 0, 0, 0x9000, 0, 0, 0, 0, 0, 0};
  return decode(code).at(0).target(Address{0x400}, registers);
}

TEST(LockedAccess, EveryFormOfAddressIsFollowed) {
  EXPECT_EQ(target_of({0xf0, 0x48, 0x01, 0x44, 0xf7, 0x3e}), Address{0x10000104e});  // lock add %rax, 62(%rdi,%rsi,8)
  EXPECT_EQ(target_of({0x41, 0x87, 0x41, 0xfe}), Address{0x8ffe});                   // xchg %eax, -2(%r9)
  EXPECT_EQ(target_of({0xf0, 0xff, 0x05, 0x10, 0, 0, 0}), Address{0x417});           // lock incl 16(%rip)
  EXPECT_EQ(target_of({0x67, 0xf0, 0xff, 0x07}), Address{0x1000});                   // lock incl (%edi)
  EXPECT_EQ(target_of({0xf0, 0x48, 0x0f, 0xab, 0x07}), Address{0x100000ff0});        // lock bts %rax, (%rdi)
  EXPECT_EQ(target_of({0x64, 0xf0, 0xff, 0x07}), std::nullopt);                      // lock incl %fs:(%rdi)
}

TEST(LockedAccess, OnlyAnOperandThatCrossesALineSplits) {
  const LockedAccess access = decode({0xf0, 0x48, 0x01, 0x07}).at(0);
  EXPECT_FALSE(access.splits(Address{56}));
  EXPECT_FALSE(access.splits(Address{28}));
  EXPECT_TRUE(access.splits(Address{57}));
}

TEST(LockedAccess, UnlockedCodeAndBytesInsideAConstantAreNotLocks) {
  EXPECT_TRUE(decode({0x48, 0x01, 0x07}).empty());              // add %rax, (%rdi)
  EXPECT_TRUE(decode({0x48, 0x87, 0xf7}).empty());              // xchg %rsi, %rdi
  EXPECT_TRUE(decode({0xb8, 0x00, 0xf0, 0xff, 0x07}).empty());  // mov $0x07fff000, %eax
}

TEST(LockedAccess, RegistersAfterItAreDistrustedWhereTheyMayMislead) {
  EXPECT_TRUE(decode({0x48, 0x87, 0x3f}).at(0).overwrites_address);              // xchg %rdi, (%rdi)
  EXPECT_TRUE(decode({0xf0, 0x48, 0x0f, 0xb1, 0x08}).at(0).overwrites_address);  // lock cmpxchg %rcx, (%rax)
  EXPECT_FALSE(decode({0xf0, 0x48, 0x0f, 0xb1, 0x0f}).at(0).overwrites_address);
  EXPECT_TRUE(decode({0x74, 0x03, 0xf0, 0xff, 0x07}).at(2).end_is_reached_otherwise);   // je over it
  EXPECT_TRUE(decode({0xf0, 0xff, 0x07, 0xff, 0xe0}).at(0).end_is_reached_otherwise);   // jmp *%rax
  EXPECT_FALSE(decode({0xf0, 0xff, 0x07, 0x75, 0xfb}).at(0).end_is_reached_otherwise);  // a loop on it
}

TEST(Tlb, AHitRateNeedsAccessesAndMisses) {
  EXPECT_EQ(tlb::hit_rate({200}, {50}), 0.75);
  EXPECT_FALSE(tlb::hit_rate({0}, {0}));
  EXPECT_FALSE(tlb::hit_rate({200}, Count::unavailable("missing")));
}

TEST(Tlb, WalksMeanTheSameOnBothVendors) {
  const tlb::Meaning intel = tlb::meaning_for({Vendor::kIntel, 6, 0x55});
  const tlb::Meaning zen = tlb::meaning_for({Vendor::kAmd, 0x19, 1});
  EXPECT_STREQ(zen.labels[tlb::kLoads], "L1 misses");
  EXPECT_EQ(tlb::misses_per_thousand_instructions({{0}, {3}, {0}, {1}, {2000}}, intel), 2);
  EXPECT_EQ(tlb::misses_per_thousand_instructions({{0}, {4}, {}, {}, {2000}}, zen), 2);
  EXPECT_FALSE(tlb::misses_per_thousand_instructions({{0}, {4}, {}, {}, {2000}}, intel));
}

TEST(Tlb, CoverageCountsTransparentAndReservedHugePages) {
  const auto mappings = tlb::large_mappings(1,
                                            "1000-2000 r-xp 00000000 fe:00 12 /bin/a b\nRss: 4 kB\n"
                                            "a00000-f00000 rw-p 00000000 00:00 0 \nRss: 4096 kB\n"
                                            "AnonHugePages: 2048 kB\nTHPeligible: 1\nVmFlags: rd wr\n"
                                            "f00000-ff0000 rw-p 00000000 00:0f 9 /anon_hugepage (deleted)\nRss: 0 kB\n"
                                            "Private_Hugetlb: 2048 kB\n");
  ASSERT_EQ(mappings.size(), 2U);
  EXPECT_EQ(mappings[0].resident_bytes, 2 * mappings[0].huge_bytes);
  EXPECT_TRUE(mappings[0].eligible);
  EXPECT_EQ(mappings[1].resident_bytes, mappings[1].huge_bytes);
}

TEST(Tlb, ShootdownsFollowTheOnlineCpusAndSurviveAWrap) {
  const auto before = tlb::parse_shootdowns("  CPU0  CPU2\nTLB: 4294967295 10 TLB shootdowns\n");
  const auto after = tlb::parse_shootdowns("  CPU0  CPU2\nTLB: 2 15 TLB shootdowns\n");
  EXPECT_EQ(tlb::shootdowns_between(before, after, {}).value, 8);
  EXPECT_EQ(tlb::shootdowns_between(before, after, {2}).value, 5);
  EXPECT_FALSE(tlb::shootdowns_between({}, tlb::parse_shootdowns("CPU0\nIPI0: 3\n"), {}).value);
}

}  // namespace
}  // namespace causal
