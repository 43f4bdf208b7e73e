#include <gtest/gtest.h>
#include <linux/perf_event.h>
#include <sys/mman.h>

#include <cstring>

#include "base/error.h"
#include "counters/counter_set.h"
#include "counters/opening.h"
#include "counters/sampler.h"
#include "support/sandbox.h"

namespace causal::counters {
namespace {

const Encoding kFaults{PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS};
constexpr Place kSelf{.thread = 0};

// Fresh pages, each of which faults once when it is touched.
class Pages {
 public:
  explicit Pages(std::size_t count)
      : size_(count * getpagesize()),
        bytes_(static_cast<char*>(mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    madvise(bytes_, size_, MADV_NOHUGEPAGE);
  }
  ~Pages() { munmap(bytes_, size_); }
  // A sanitizer's shadow of these pages would fault too.
  __attribute__((no_sanitize("address"))) Address touch(std::size_t page) {
    char* const byte = bytes_ + page * getpagesize();
    *static_cast<volatile char*>(byte) = 1;
    return Address{reinterpret_cast<std::uint64_t>(byte)};
  }
  bool holds(Address address) const { return raw(address) - reinterpret_cast<std::uint64_t>(bytes_) < size_; }

 private:
  std::size_t size_;
  char* bytes_;
};

Count estimate_of(const std::vector<Reading>& places, bool partial = false) { return estimate(places, partial); }

TEST(Counts, AMultiplexedCountIsScaledAndMarked) {
  const Count count = estimate_of({{100, 1000, 250}});
  EXPECT_EQ(count.value, 400);
  EXPECT_EQ(count.running, 0.25);
  EXPECT_TRUE(count.scaled);
}

TEST(Counts, EachPlaceIsScaledByItsOwnShare) {
  EXPECT_EQ(estimate_of({{100, 1000, 100}, {10, 1000, 1000}}).value, 1010);
}

TEST(Counts, ACounterThatNeverRanIsUnavailableRatherThanZero) {
  const Count count = estimate_of({{0, 1000, 0}});
  EXPECT_FALSE(count.value);
  EXPECT_NE(count.reason.find("never scheduled"), std::string::npos);
}

TEST(Counts, AThreadThatSleptThroughAnIntervalCountsZero) { EXPECT_EQ(estimate_of({{0, 0, 0}}).value, 0); }

TEST(Counts, KindsOfCoreAreSummedWithoutScaling) {
  const std::vector<Reading> kinds{{5, 1000, 4}, {900, 1000, 996}};
  const Count count = estimate_of({across_core_kinds(kinds)});
  EXPECT_EQ(count.value, 905);
  EXPECT_FALSE(count.scaled);
}

TEST(Counts, TrueMultiplexingOnAHybridIsStillScaled) {
  const std::vector<Reading> kinds{{30, 1000, 300}, {20, 1000, 200}};
  EXPECT_EQ(estimate_of({across_core_kinds(kinds)}).value, 100);
}

TEST(Counts, AnEventThatSomeCoresLackIsNeverScaled) { EXPECT_EQ(estimate_of({{100, 1000, 250}}, true).value, 100); }

TEST(Machine, AGenericEventIsAskedOfEachKindOfCore) {
  const testing::Sandbox devices;
  devices.must(
      "mkdir cpu_core cpu_atom software; echo 0-1 >cpu_core/cpus; echo 4 >cpu_core/type;"
      "echo 2,3 >cpu_atom/cpus; echo 10 >cpu_atom/type; echo 1 >software/type");
  const std::vector<CorePmu> pmus = hybrid_pmus(devices.path());
  const Event event = make_event("instructions", {PERF_TYPE_HARDWARE, 1}, pmus);
  ASSERT_EQ(event.encodings.size(), 2U);
  EXPECT_EQ(event.encodings[0].config, 0x400000001U);
  EXPECT_EQ(event.encodings[1].config, 0xa00000001U);
  EXPECT_TRUE(event.encodings[1].exists_on(3));
  EXPECT_FALSE(event.encodings[1].exists_on(0));
  EXPECT_TRUE(make_event("raw", {PERF_TYPE_RAW, 1}, pmus).partial);
  EXPECT_FALSE(make_event("faults", kFaults, pmus).partial);
}

TEST(Machine, ArmCoresAreAskedByTheirOwnCodesWhichOldKernelsTakeToo) {
  const testing::Sandbox devices;
  devices.must(
      "for core in 8 9; do mkdir -p $core/events; echo $core | tee $core/type >$core/cpus;"
      "echo event=0x0011 >$core/events/cpu_cycles; done");
  const Event event = make_event("cycles", {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES}, hybrid_pmus(devices.path()));
  ASSERT_EQ(event.encodings.size(), 2U);
  EXPECT_EQ(event.encodings[1].type, 9U);
  EXPECT_EQ(event.encodings[1].config, 0x11U);
  EXPECT_FALSE(event.partial);
}

TEST(Events, AModifierOrTheEventsNatureChoosesTheModes) {
  const auto modes = [](const std::string& name, bool target_has_kernel) {
    const perf_event_attr event = attributes_for(named_event(name).encodings.at(0), {}, {.kernel = target_has_kernel});
    return std::string(event.exclude_user ? "" : "u") + (event.exclude_kernel ? "" : "k");
  };
  EXPECT_EQ(modes("page-faults", false), "u");
  EXPECT_EQ(modes("page-faults", true), "uk");
  EXPECT_EQ(modes("page-faults:u", true), "u");
  EXPECT_EQ(modes("page-faults:k", false), "k");
  EXPECT_EQ(modes("page-faults:u:k", false), "uk");
  EXPECT_EQ(modes("cpu-migrations", false), "k");
  EXPECT_EQ(modes("context-switches", false), "k");
  EXPECT_THROW(named_event("cpu-migrations:u"), Error);
}

TEST(Machine, ListsOfNumbersAreReadStrictly) {
  EXPECT_EQ(parse_number_list("8,0-2,1\n"), (std::vector{0, 1, 2, 8}));
  for (const char* bad : {"", "1,", "-1", "3-1", "1-", "a", "1 2", "0-99999999"})
    EXPECT_FALSE(parse_number_list(bad)) << bad;
}

TEST(Machine, TheModelIsNotTakenFromTheModelName) {
  const CpuModel cpu =
      cpu_model("vendor_id\t: GenuineIntel\nmodel name\t: 13th Gen\ncpu family\t: 6\nmodel\t\t: 183\n");
  EXPECT_EQ(cpu.vendor, Vendor::kIntel);
  EXPECT_EQ(cpu.model, 183);
}

TEST(AddressSpaces, ANewMappingCutsTheOldAndAForkCopiesBoth) {
  AddressSpaces spaces;
  spaces.apply({{}, Executed{1}});
  spaces.apply({{}, Mapped{1, {Address{0x1000}, Address{0x9000}, 0, false, "/old"}}});
  spaces.apply({{}, Mapped{1, {Address{0x3000}, Address{0x4000}, 0, true, "/new"}}});
  spaces.apply({{}, Forked{2, 1}});
  spaces.apply({{}, Executed{1}});
  EXPECT_EQ(spaces.find(1, Address{0x3000}), nullptr);
  EXPECT_EQ(spaces.find(2, Address{0x2fff})->name, "/old");
  EXPECT_EQ(spaces.find(2, Address{0x3000})->name, "/new");
  EXPECT_EQ(spaces.find(2, Address{0x4000})->offset, 0x3000U);
  EXPECT_EQ(spaces.find(2, Address{0x9000}), nullptr);
}

TEST(AddressSpaces, AProcessIsForgottenWhenItsLastThreadEnds) {
  AddressSpaces spaces;
  spaces.apply({{}, Executed{1}});
  spaces.apply({{}, Mapped{1, {Address{1}, Address{2}}}});
  spaces.apply({{}, Forked{1, 1}});
  spaces.apply({{}, Exited{1}});
  EXPECT_NE(spaces.find(1, Address{1}), nullptr);
  spaces.apply({{}, Exited{1}});
  EXPECT_EQ(spaces.find(1, Address{1}), nullptr);
}

std::vector<std::uint8_t> sample_bytes(std::uint16_t misc, const std::vector<std::uint64_t>& words) {
  const perf_event_header header{PERF_RECORD_SAMPLE, misc, static_cast<std::uint16_t>(8 + 8 * words.size())};
  std::vector<std::uint8_t> bytes(header.size);
  std::memcpy(bytes.data(), &header, sizeof header);
  std::memcpy(bytes.data() + sizeof header, words.data(), 8 * words.size());
  return bytes;
}

TEST(Records, ASampleKeepsItsModeAndItsKernelAndUserChainsApart) {
  std::vector<Record> records;
  const auto bytes = sample_bytes(PERF_RECORD_MISC_GUEST_KERNEL,
                                  {0x10, 7, 99, 0, 1, 5, PERF_CONTEXT_KERNEL, 0x10, PERF_CONTEXT_USER, 0x20, 0x30});
  ASSERT_EQ(parse_records(bytes, {.chains = true}, records), 0U);
  const Sample& sample = std::get<Sample>(records.at(0).body);
  EXPECT_EQ(sample.mode, Mode::kGuestKernel);
  EXPECT_EQ(sample.kernel_chain, std::vector{Address{0x10}});
  EXPECT_EQ(sample.user_chain, (std::vector{Address{0x20}, Address{0x30}}));
}

TEST(Records, ALengthThatOverrunsItsRecordCostsOnlyThatRecord) {
  auto bytes = sample_bytes(0, {1, 1, 1, 1, 1, 1ULL << 61});
  for (const std::uint8_t byte : sample_bytes(0, {2, 1, 1, 1, 1, 0})) bytes.push_back(byte);
  std::vector<Record> records;
  EXPECT_EQ(parse_records(bytes, {.chains = true}, records), 1U);
  EXPECT_EQ(records.size(), 1U);
}

class Kernel : public ::testing::Test {
 protected:
  void SetUp() override {
    const Plan plan({{{"faults", {kFaults}}}});
    if (!plan.reason(0).empty()) GTEST_SKIP() << plan.reason(0);
  }
};

TEST_F(Kernel, AGroupCountsWithoutTheMemberThatIsMissing) {
  const Plan plan({{{"missing", {{PERF_TYPE_SOFTWARE, 9999}}}, {"faults", {kFaults}}, named_event("minor-faults")}});
  const CounterSet set(plan, {kSelf}, {});
  Pages pages(500);
  const Snapshot before = set.read();
  for (std::size_t page = 0; page < 500; ++page) pages.touch(page);
  const std::vector<Count> counts = set.between(before, set.read(), 0);
  EXPECT_FALSE(counts[0].value);
  EXPECT_FALSE(counts[0].reason.empty());
  EXPECT_NEAR(counts[1].value.value_or(0), 550, 50);
  EXPECT_NEAR(counts[2].value.value_or(0), 550, 50);
}

TEST_F(Kernel, ACounterWhoseExecNeverCameIsUnavailable) {
  const CounterSet set(Plan({{{"faults", {kFaults}}}}), {kSelf}, {.from_exec = true});
  Pages(1).touch(0);
  EXPECT_FALSE(set.totals()[0].value);
}

TEST_F(Kernel, SamplesArriveWholeAndInOrderAsTheRingWraps) {
  Pages pages(3000);
  std::vector<Address> touched, sampled;
  Sampler sampler({"faults", {kFaults}}, {1, {.stack_bytes = 8}, 8}, {kSelf}, {});
  const auto consume = [&](const Sample& sample, auto /*time*/) {
    if (pages.holds(sample.data)) sampled.push_back(sample.data);
  };
  for (std::size_t page = 0; page < 3000; ++page) {
    touched.push_back(pages.touch(page));
    if (page % 7 == 0) sampler.drain(consume);
  }
  sampler.finish(consume);
  EXPECT_EQ(sampled, touched);
}

TEST_F(Kernel, SamplesThatOverflowTheRingAreOwnedUpTo) {
  Pages pages(5000);
  Sampler sampler({"faults", {kFaults}}, {1, {}, 1}, {kSelf}, {});
  const auto ignore = [](const Sample&, auto /*time*/) {};
  for (std::size_t page = 0; page < 5000; ++page) {
    pages.touch(page);
    if (page % 1000 == 999) sampler.drain(ignore);
  }
  sampler.finish(ignore);
  EXPECT_NE(sampler.notes().at(0).find("were lost"), std::string::npos);
}

TEST_F(Kernel, HardwareCountsAtLeastTheInstructionsOfALoop) {
  const Plan plan({{named_event("cycles"), named_event("instructions")}});
  if (!plan.reason(1).empty()) GTEST_SKIP() << plan.reason(1);
  const CounterSet set(plan, {kSelf}, {});
  for (int i = 0; i < 10'000'000; ++i) asm volatile("nop");
  EXPECT_GT(set.totals()[1].value.value_or(0), 1e7);
}

}  // namespace
}  // namespace causal::counters
