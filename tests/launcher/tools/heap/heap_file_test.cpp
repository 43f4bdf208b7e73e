#include <gmock/gmock.h>

#include <random>

#include "base/error.h"
#include "support/sandbox.h"
#include "tools/heap/renderings.h"
#include "tools/heap/report.h"
#include "tools/heap/watched_process.h"

namespace causal::heap {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string kSample = testing::source_dir() / "tests/launcher/tools/heap/version-1.heap.jsonl";

std::string json_report(const std::string& path) { return report(path, {}, {}, true); }

class HeapFile : public ::testing::Test {
 protected:
  // The sample, passed through a shell command.
  std::string filtered(const std::string& command) {
    box.must("cat " + kSample + " | " + command + " > file");
    return path;
  }

  testing::Sandbox box;
  std::string path = box.path() / "file";
};

TEST_F(HeapFile, OfVersionOneStillReads) {
  const std::string json = json_report(kSample);
  EXPECT_THAT(json, HasSubstr(R"("name":"peak","kind":"peak","index":1,"process":0,"pid":12,"time":2000)"));
  EXPECT_THAT(
      json,
      HasSubstr(R"("location":"/src/app.cpp:12","function":"load","library":null,"live_bytes":800,"live_blocks":3,)"
                R"("live_usable_bytes":808,"allocated_bytes":800,"allocated_blocks":3}],)"));
  EXPECT_THAT(json, HasSubstr(R"("location":"libz.so.1+0x1234")"));
  EXPECT_THAT(json, HasSubstr(R"("tree":[[-1,0,0],[-1,1,1],[1,2,2],[2,3,2],[-1,4,4]])"));
  EXPECT_THAT(json, HasSubstr(R"("attributed":0.5000)"));
  EXPECT_THAT(json, Not(HasSubstr(R"("time":900)")));
}

TEST_F(HeapFile, ReadsTheSameHoweverItIsSaved) {
  for (const char* command : {"gzip", "sed 's/$/\\r/'", "sed '1s/^/\\xef\\xbb\\xbf/'", "sed G", "head -c -1"}) {
    EXPECT_TRUE(is_heap_file(filtered(command))) << command;
    EXPECT_EQ(json_report(path), json_report(kSample)) << command;
  }
}

TEST_F(HeapFile, KeepsWhatComesBeforeATornOrDamagedRecord) {
  Recording recording = read_recording(filtered("head -n 6 | head -c -20"));
  EXPECT_EQ(recording.processes.at(0).snapshots.size(), 2U);
  EXPECT_THAT(recording.notes, ElementsAre(HasSubstr("last record is torn")));

  for (const char* damage : {"s/\\[3,200/[9,200/", "s/:0,/:5,/", "s/exit/other/", "s/3000/-1/", "s/^/[[[[[[[[[/"}) {
    recording = read_recording(filtered(std::string("sed '6") + damage + "'"));
    EXPECT_EQ(recording.processes.at(0).snapshots.size(), 2U) << damage;
    EXPECT_THAT(recording.notes, ElementsAre(HasSubstr("Record 6 is damaged"))) << damage;
  }
  EXPECT_THAT(report(filtered("gzip | head -c -60"), {}, {}, false), HasSubstr("Note: The"));
  EXPECT_THAT(report(filtered("head -n 1"), {}, {}, false), HasSubstr("There are no snapshots"));
}

TEST_F(HeapFile, SurvivesDeepNesting) {
  box.write("deep", std::string(300'000, '[') + std::string(300'000, ']') + '\n');
  EXPECT_FALSE(is_heap_file(box.path() / "deep"));
  EXPECT_THAT(read_recording(filtered("sed '5r deep'")).notes, ElementsAre(HasSubstr("Record 6 is damaged")));
}

TEST_F(HeapFile, OfAnotherKindOrVersionIsRefused) {
  EXPECT_FALSE(is_heap_file(filtered("tail -n +2")));
  EXPECT_THROW(read_recording(path), Error);
  EXPECT_THAT([&] { read_recording(filtered("sed 's/\"version\":1/\"version\":2/'")); },
              ::testing::ThrowsMessage<Error>(HasSubstr("version 2")));
}

TEST_F(HeapFile, ShowsItsCallTreeAndItsDifferencesAsPlainText) {
  const std::string text = report(filtered("sed 's/load/lo\\\\u001bad/'"), {.at = "peak"}, {}, false);
  EXPECT_THAT(text, ::testing::ContainsRegex("/src/app.cpp:12:9  lo.*ad .inlined.\n.*<- /src/app.cpp:40:3  main\n"));
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
  EXPECT_THAT(report(kSample, {.diff = {"peak", "exit"}}, {}, true),
              ::testing::ContainsRegex(
                  R"("from":1,"to":2,"sites":.."id":[0-9]+,"location":"/src/app.cpp:12","function":"load",)"
                  R"("library":null,"live_bytes":-500,)"));
}

TEST_F(HeapFile, ExportsWhatTheRealPprofReads) {
  report(kSample, {.at = "exit"}, {.pprof = path, .folded = path + ".folded"}, false);
  EXPECT_EQ(box.read("file.folded"), "libz.so.1+0x1234 8\nmain;load;operator new 300\n");
  if (box.run("go tool -n pprof").status != 0) GTEST_SKIP() << "needs Go's pprof";
  const std::string top = box.must("go tool pprof -top -lines file | tr -s ' '");
  EXPECT_THAT(top, HasSubstr("Type: inuse_space"));
  EXPECT_THAT(top, HasSubstr("300B 97.40% load /src/app.cpp:12 (inline)"));
  EXPECT_THAT(box.must("go tool pprof -top -alloc_objects file"), HasSubstr("of 4 total"));
}

std::string site_of(const std::vector<Frame>& outermost_first) {
  Recording recording;
  for (const Frame& frame : outermost_first) {
    recording.nodes.push_back(
        {static_cast<Stack>(recording.nodes.size() - 1), static_cast<Stack>(recording.frames.size())});
    recording.frames.push_back(frame);
  }
  const Sites sites(recording);
  return sites.all()[sites.id_of(outermost_first.size())].location;
}

TEST(Sites, AreTheUsersOwnFramesEvenWithoutDebugInformation) {
  const auto in_app = [](const char* name) { return Frame{.function = name, .binary = "/app", .user = true}; };
  const Frame libc{.function = "strdup", .binary = "/lib/libc.so.6"},
      library{.function = "open", .binary = "/lib/libx.so"};
  EXPECT_EQ(site_of({in_app("main"), in_app("std::vector<int>::resize"), in_app("operator new")}), "main (app)");
  EXPECT_EQ(site_of({in_app("app::run"), in_app("<alloc::vec::Vec<T>>::push"), in_app("__rdl_alloc")}),
            "app::run (app)");
  EXPECT_EQ(site_of({in_app("main"), library, libc}), "main (app)");
  EXPECT_EQ(site_of({in_app("_start"), library, libc}), "open (libx.so)");
}

std::vector<std::string> growing_among(const std::map<std::string, std::function<std::int64_t(int)>>& curves) {
  Recording recording;
  std::vector<Snapshot>& snapshots = recording.processes.emplace_back().snapshots;
  snapshots.resize(50);
  for (const auto& [name, live] : curves) {
    const auto stack = static_cast<Stack>(recording.nodes.size());
    recording.nodes.push_back({kNoStack, stack});
    recording.frames.push_back({.function = name});
    for (int time = 0; time < 50; ++time) {
      snapshots[time].elapsed = std::chrono::seconds(time);
      snapshots[time].changes[stack][kLiveBytes] = live(time) - (time > 0 ? live(time - 1) : 0);
    }
  }
  const Analysis analysis(std::move(recording));
  std::vector<std::string> names;
  for (const GrowingSite& growing : analysis.growing_sites(0)) names.push_back(growing.site->function);
  return names;
}

TEST(Growth, IsALeakAndNotAStepASawtoothOrAFilledCache) {
  EXPECT_THAT(growing_among({{"leak", [](int t) { return 10 + 100 * t; }},
                             {"noisy leak", [](int t) { return 10 + 20 * t + t % 5 * 1000; }},
                             {"step", [](int t) { return t < 25 ? 10 : 9000; }},
                             {"sawtooth", [](int t) { return 10 + t % 7 * 1000; }},
                             {"cache", [](int t) { return 10 + 100 * std::min(t, 20); }}}),
              ElementsAre("leak", "noisy leak"));
}

TEST(Figures, HaveIntervalsThatHoldTheTruthForFewSamplesAndForMany) {
  constexpr std::int64_t kPeriod = 1000;
  std::mt19937_64 random(1);
  for (const std::int64_t truth : {1000, 5000, 200'000}) {
    std::poisson_distribution<std::int64_t> samples(static_cast<double>(truth) / kPeriod);
    int held = 0;
    for (int run = 0; run < 2000; ++run) {
      Sums sums;
      sums[kLiveBytes] = sums[kLiveVariance] = samples(random) * kPeriod;
      const Bytes live = Figures(sums, kPeriod).live;
      held += live.low <= truth && truth <= live.high;
    }
    EXPECT_NEAR(held / 2000.0, 0.95, 0.04) << truth;
  }
}

TEST_F(HeapFile, IsSoundAlthoughTheProgramScribbledOnItsTables) {
  shared::Session session{};
  const TableStore store(session);
  TableStore::Pieces pieces(store);
  constexpr std::uint64_t kScribbled = 1 << 20;
  void* const memory = pieces.map(shared::kPieceUnit, kScribbled);
  std::mt19937 random(1);
  std::generate_n(static_cast<char*>(memory), kScribbled, [&] { return static_cast<char>(random()); });
  auto& heap = *static_cast<shared::ProcessHeap*>(memory);
  heap.stacks.offsets[0] = heap.tallies.offsets[0] = 2 * shared::kPieceUnit;

  Writer writer(path);
  const auto modules = std::make_unique<loader::ModuleTable>();
  StackNamer namer(writer, *modules, {});
  writer.begin({});
  WatchedProcess process(std::move(pieces), heap, {writer, namer, {}});
  process.answer_request();
  process.take_interval_snapshot();
  process.finish();
  writer.finish(0);
  EXPECT_THAT(read_recording(path).notes, ::testing::IsEmpty());
  EXPECT_THAT(report(path, {}, {}, false), HasSubstr("== exit"));
}

}  // namespace
}  // namespace causal::heap
