#include <gtest/gtest.h>

#include <memory>

#include "protocol/progress.h"
#include "runtime/sampling/overflow_log.h"
#include "runtime/sampling/switch_log.h"

namespace causal {
namespace {

using protocol::Requests;

Instant at(int microseconds) { return Instant(microseconds * 1us); }

std::vector<Duration> latencies(const Requests& requests) {
  std::vector<Duration> all;
  for (std::size_t bucket = 0; bucket < Requests::kBuckets; ++bucket) {
    all.insert(all.end(), requests.histogram[bucket].get(),
               std::chrono::round<std::chrono::microseconds>(Requests::middle_of(bucket)));
  }
  return all;
}

TEST(Requests, BucketsAreWithinTwoPercent) {
  for (Duration latency = 1ns; latency < 15min; latency = latency * 11 / 10 + 1ns) {
    EXPECT_NEAR(ratio(Requests::middle_of(Requests::bucket_of(latency)), latency), 1, 0.02);
  }
}

TEST(Requests, EndByIdThenByOwnTicketThenOldestFirst) {
  const auto requests = std::make_unique<Requests>();
  requests->begin(at(0), 0);
  const Requests::Ticket own = requests->begin(at(10), 0);
  requests->begin(at(11), 77);
  requests->begin(at(12), 0);
  requests->end(at(13), 77, {});
  requests->end(at(15), 0, own);
  requests->end(at(20), 0, {});
  requests->end(at(21), 0, {});
  EXPECT_EQ(latencies(*requests), (std::vector<Duration>{2us, 5us, 9us, 20us}));
  EXPECT_EQ(requests->total.get(), 36us);
  requests->end(at(22), 0, {});
  EXPECT_EQ(requests->unmatched.get(), 1);
}

TEST(Points, AreSharedByNameAndKindUpToALimit) {
  const auto points = std::make_unique<protocol::Points>();
  EXPECT_EQ(points->find_or_add("op", false), points->find_or_add("op", false));
  EXPECT_NE(points->find_or_add("op", false), points->find_or_add("op", true));
  for (std::size_t i = 2; i < protocol::Points::kCapacity; ++i)
    EXPECT_NE(points->find_or_add(std::to_string(i).c_str(), false), nullptr);
  EXPECT_EQ(points->find_or_add("one more", false), nullptr);
}

class Ring : public ::testing::Test {
 protected:
  void add(std::uint32_t type, std::uint16_t misc, int microseconds, std::uint16_t size = 16) {
    data[header.data_head / 8 % 8] = std::bit_cast<std::uint64_t>(perf_event_header{type, misc, size});
    data[(header.data_head / 8 + 1) % 8] = microseconds * 1000L;
    header.data_head += 16;
  }

  std::string drain() {
    std::string seen;
    log.drain([&](const runtime::SwitchLog::Absence& absence) {
      seen += (absence.preempted ? "p" : "b") + std::to_string((absence.until - absence.from) / 1us);
    });
    return seen;
  }

  perf_event_mmap_page header{};
  std::uint64_t data[8] = {};
  runtime::SwitchLog log{{&header, data, sizeof data}};
};

TEST_F(Ring, PairsSwitchesAcrossTheWrap) {
  for (int lap = 1; lap < 4; ++lap) {
    add(PERF_RECORD_SWITCH, 0, lap * 100);
    add(PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT | (lap == 2 ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0),
        lap * 100 + 1);
    add(PERF_RECORD_SWITCH, 0, lap * 100 + 8);
    EXPECT_EQ(drain(), lap == 2 ? "p7" : "b7");
    EXPECT_FALSE(log.has_news());
  }
}

TEST_F(Ring, DoesNotPairAcrossLostRecordsOrTrustASize) {
  add(PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT, 1);
  add(PERF_RECORD_LOST, 0, 2);
  add(PERF_RECORD_SWITCH, 0, 9);
  add(PERF_RECORD_SWITCH, 0, 10, 0);
  EXPECT_EQ(drain(), "");
  EXPECT_FALSE(log.has_news());
}

class Overflows : public ::testing::Test {
 protected:
  void add(Instant time, Duration count, std::uint32_t type = PERF_RECORD_SAMPLE) {
    for (const std::uint64_t word : {std::bit_cast<std::uint64_t>(perf_event_header{type, 0, 24}),
                                     std::bit_cast<std::uint64_t>(time), std::bit_cast<std::uint64_t>(count)}) {
      data[header.data_head / 8 % 8] = word;
      header.data_head += 8;
    }
  }

  perf_event_mmap_page header{};
  std::uint64_t data[8] = {};
  runtime::OverflowLog log{{&header, data, sizeof data}, 1ms};
};

TEST_F(Overflows, TellEachSamplesOwnLatenessAcrossTheWrap) {
  for (int n = 1; n < 6; ++n) {
    add(at(n * 1000), n * 1ms + n * 9us);
    EXPECT_EQ(log.lateness(at(0), at(n * 1020)), n * 29us);
  }
}

TEST_F(Overflows, ACountThatHasGainedOnTheTimerIsBoundedByTheDelivery) {
  add(at(5000), 4ms + 700us);
  EXPECT_EQ(log.lateness(at(0), at(5040)), 60us);
}

TEST_F(Overflows, TellNothingWithoutAFreshSampleOrAfterAPreemption) {
  EXPECT_EQ(runtime::OverflowLog().lateness(at(0), at(10)), std::nullopt);
  EXPECT_EQ(log.lateness(at(0), at(10)), std::nullopt);
  add(at(1000), 1ms);
  EXPECT_EQ(log.lateness(at(1030), at(1040)), std::nullopt);
  EXPECT_EQ(log.lateness(at(0), at(2000)), std::nullopt);
  add(at(2000), 2ms, PERF_RECORD_THROTTLE);
  EXPECT_EQ(log.lateness(at(0), at(2010)), std::nullopt);
}

}  // namespace
}  // namespace causal
