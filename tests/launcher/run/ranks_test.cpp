// What the launchers of a job accept from each other.
#include <gtest/gtest.h>

#include <thread>

#include "run/local/clock.h"
#include "run/ranks/meeting.h"
#include "run/ranks/rank_summary.h"
#include "run/ranks/rank_view.h"

namespace causal::run {
namespace {

using Role = profile::Frame::Role;

class OneRank : public ::testing::Test {
 protected:
  RankReport report_of(std::size_t samples) {
    const std::vector<Sample> all(samples, {.targets = {line, thread}, .weight = 1ms, .stack = {&main, &work}});
    summary.add({all});
    return report_in(text_of(summary.take())).value();
  }

  Targets own;
  const TargetId line = own.find_or_add({.location = "app.c:3"});
  const TargetId thread = own.find_or_add({profile::TargetKind::kThread, "app:main"});
  const profile::Frame main{Role::kThread, "app:main"}, work{Role::kInScope, "work", "app.c", 3};
  RankSummary summary{own, 4};
  JobNames names;
};

TEST_F(OneRank, SendsLikeSamplesAsOneAndDescribesThemOnce) {
  RankView view(names, 3, 4, true);
  ASSERT_TRUE(view.learn(report_of(1)));
  const RankReport report = report_of(5000);
  EXPECT_LT(text_of(report).size(), 100);
  ASSERT_TRUE(view.learn(report));
  std::vector<Sample> samples;
  view.add_samples(report.during, 1, samples);
  ASSERT_EQ(samples.size(), 1);
  EXPECT_EQ(samples[0].count, 5000);
  EXPECT_EQ(samples[0].weight, 5s);
  EXPECT_EQ(samples[0].stack.at(0)->function, "rank 3:app:main");
  EXPECT_EQ(names.targets[samples[0].targets.at(0)].location, "app.c:3");
  EXPECT_EQ(summary.target_numbered(view.doses_of({{samples[0].targets.at(1), -1}}).at(0).first), thread);
}

TEST_F(OneRank, SharesItsThreadsWithItsNeighboursInALargeJob) {
  RankView view(names, 999, 1000, true);
  ASSERT_TRUE(view.learn(report_of(1)));
  EXPECT_EQ(names.targets[TargetId{1}].location, "ranks 992-999:app:main");
}

TEST_F(OneRank, MayReferOnlyToWhatItHasDescribed) {
  const RankReport sound = report_of(1);
  const std::function<void(RankReport&)> faults[] = {
      [](RankReport& report) { report.new_stacks[0].frames[0] = 2; },
      [](RankReport& report) { report.new_stacks[0].targets[0] = 2; },
      [](RankReport& report) { report.during[0].stack = 1; },
      [](RankReport& report) {
        report.before = {{7, 1}};
      },
      [](RankReport& report) { report.fixed = {2}; },
      [](RankReport& report) { report.waits = {{.thread = 1}}; },
      [](RankReport& report) { report.waits = {{.call = 2}}; },
      [](RankReport& report) { report.new_stacks.resize(most_stacks_of_rank(4) + 1); },
  };
  for (const auto& fault : faults) {
    RankReport report = sound;
    fault(report);
    EXPECT_FALSE(RankView(names, 0, 4, true).learn(report)) << &fault - faults;
  }
}

TEST(Orders, AreRefusedUnlessEveryFieldIsInRange) {
  EXPECT_EQ(order_in("[0,7,[[2,-0.5]],10,30,0,[]]").value().doses.at(0).second, -0.5);
  for (const char* text :
       {"", "{}", "[0,7]", "[9,7,[],10,30,0,[]]", "[0,-1,[],10,30,0,[]]", "[0,7,[[2,0.5]],10,30,0,[]]",
        "[0,7,[[2,-1e9]],10,30,0,[]]", "[0,7,[],1e30,30,0,[]]", "[0,7,[],10,30,0,[3]]"})
    EXPECT_FALSE(order_in(text)) << text;
  EXPECT_FALSE(report_in(std::string(100'000, '[') + std::string(100'000, ']')));
}

TEST(Reception, AdmitsOnlyMembersOfItsJobAndEachRankOnce) {
  Reception reception(true);
  const Card card = Card::in(reception.card().text()).value();
  ASSERT_EQ(ntohl(card.addresses.at(0).sin_addr.s_addr), INADDR_LOOPBACK);
  std::vector<Link> links(2);
  const auto answer_to = [&](const std::string& greeting) {
    Link link = Link::to(card.addresses[0]);
    link.send(greeting);
    for (; link.is_open(); std::this_thread::sleep_for(1ms)) {
      reception.admit(links, real_time());
      if (const std::optional<std::string> line = link.receive()) return *line;
    }
    return std::string("closed");
  };
  for (const std::string& greeting : {card.answer + " 0", card.greeting + " 2", card.greeting + " -1", card.greeting,
                                      card.greeting + "0 0", std::string(100'000, 'x')})
    EXPECT_EQ(answer_to(greeting), "closed") << greeting.substr(0, 40);
  EXPECT_FALSE(links[0].is_open());
  EXPECT_EQ(answer_to(card.greeting + " 0"), card.answer);
  EXPECT_EQ(answer_to(card.greeting + " 0"), "closed");
  EXPECT_EQ(answer_to(card.greeting + " 1"), card.answer);
  EXPECT_EQ(answer_to(card.greeting + " 1"), "closed");
}

}  // namespace
}  // namespace causal::run
