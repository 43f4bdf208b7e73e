#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sstream>

#include "base/error.h"
#include "profile/reader.h"
#include "profile/source_hash.h"
#include "profile/writer.h"
#include "support/sandbox.h"

namespace causal::profile {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

Profile parsed(const std::string& text, std::vector<std::string> only_runs = {}) {
  std::istringstream stream(text);
  Reader reader(std::move(only_runs));
  reader.read(stream, "p");
  return std::move(reader).finish();
}

// Each measurement as "target@speedup point work/time".
std::vector<std::string> measured(const Profile& profile) {
  std::vector<std::string> list;
  for (const Run& run : profile.runs) {
    for (const Slice& slice : run.slices) {
      for (const Measurement& seen : slice.measurements) {
        std::ostringstream text;
        text << profile[slice.target].location << '@' << slice.speedup << ' ' << profile[seen.point].name << ' '
             << seen.work << '/' << seen.time;
        list.push_back(text.str());
      }
    }
  }
  return list;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

const std::string kJson =
    R"({"type":"startup","time":1})"
    "\n"
    R"({"type":"experiment","selected":"a.c:1","speedup":0.5,"duration":900,"selected_samples":2})"
    "\n"
    R"({"type":"throughput-point","name":"op","delta":3})"
    "\n";
const std::string kLegacy =
    "startup\ttime=1\nexperiment\tselected=a.c:1\tspeedup=0.50\tduration=900\tselected-samples=2\n"
    "progress-point\tname=op\ttype=source\tdelta=3\n";
const std::string kSeen = "a.c:1@0.5 op 3/900";

TEST(Reader, AFileSavedAnotherWayReadsTheSame) {
  for (const std::string& clean : {kJson, kLegacy}) {
    for (const std::string& text :
         {clean, "\xef\xbb\xbf" + clean, replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r"),
          replaced(clean, "\n", " \n\n\t\n"), clean.substr(0, clean.size() - 1), clean + std::string(4096, '\0'),
          replaced(clean, "\ttype", "\tcolour=red\ttype"),
          replaced(clean, "}", R"(,"more":{"delta":7,"type":[null,{}]},"list":[1,"x"]})"),
          replaced(clean, "-point", "_point")}) {
      const Profile profile = parsed(text);
      EXPECT_THAT(measured(profile), ElementsAre(kSeen)) << text;
      EXPECT_THAT(profile.notes, IsEmpty()) << text;
    }
  }
}

TEST(Reader, FormatsMayBeMixed) { EXPECT_THAT(measured(parsed(kJson + kLegacy)), ElementsAre(kSeen, kSeen)); }

TEST(Reader, LineNumbersAreRightWhereALineEndingSpansTwoReads) {
  for (const std::size_t padding : {0, 1}) {
    const Profile profile =
        parsed(std::string(padding, ' ') + replaced(std::string(200'000, '\n'), "\n", "\r\n") + kJson + "{");
    EXPECT_THAT(profile.notes, ElementsAre("1 damaged record was skipped: line 200004 of p."));
  }
}

TEST(Reader, ThePointsOfADamagedExperimentGoToNoOther) {
  const Profile profile = parsed(kJson + "{\"type\":\"experiment\",\"sel\nthroughput-point\tname=other\tdelta=9\n");
  EXPECT_THAT(measured(profile), ElementsAre(kSeen));
  EXPECT_THAT(profile.notes, ElementsAre("1 damaged record was skipped: line 4 of p."));
}

TEST(Reader, DurationsThatWrappedAreSkipped) {
  const Profile profile =
      parsed(kLegacy + replaced(kLegacy, "900", "18446744073709550000") + replaced(kJson, "900", "-4"));
  EXPECT_THAT(measured(profile), ElementsAre(kSeen));
  EXPECT_THAT(profile.notes, ElementsAre("2 experiments had impossible durations and were skipped: lines 5, 8 of p."));
}

TEST(Reader, ImpossibleNumbersAreSkipped) {
  for (const std::string& text :
       {replaced(kLegacy, "0.50", "nan"), replaced(kLegacy, "0.50", "50"), replaced(kLegacy, "=3", "=-3"),
        replaced(kLegacy, "=3", "=3x"), replaced(kJson, ":3", ":1e300")}) {
    EXPECT_THAT(measured(parsed(text)), IsEmpty()) << text;
    EXPECT_THAT(parsed(text).notes, ElementsAre(HasSubstr("1 damaged record"))) << text;
  }
}

TEST(Reader, RefusesWhatItCannotRead) {
  EXPECT_THAT([] { parsed(kJson + std::string(1'100'000, 'x') + '\n'); },
              ThrowsMessage<Error>(HasSubstr("line 4 of p")));
  EXPECT_THAT([] { parsed("int main() {}\n"); }, ThrowsMessage<Error>(HasSubstr("not a profile")));
  EXPECT_THAT([] { parsed("startup\ttime=1\tversion=2\n"); }, ThrowsMessage<Error>(HasSubstr("newer format")));
}

TEST(Reader, CozSamplesAreTotalsSoFar) {
  const std::string run = "startup\ttime=1\nsamples\tlocation=a.c:1\tcount=5\nsamples\tlocation=a.c:1\tcount=8\n";
  const Profile profile = parsed(run + run);
  ASSERT_EQ(profile.runs.size(), 2);
  EXPECT_EQ(profile.runs[1].samples.at(TargetId{}).count, 8);
}

TEST(SourceHash, IsFnvAndIgnoresCarriageReturns) {
  EXPECT_EQ(hash_of_source("a"), "af63dc4c8601ec8c");
  EXPECT_EQ(hash_of_source("a\r\nb"), hash_of_source("a\nb"));
}

const Target kTarget{TargetKind::kFunction, "/src/é \"a\".c:7", "f\t<\n>\\t"};
const Experiment kExperiment{
    kTarget, 0.25, 5us, 1us, 3, 400ns, 2, 1, {{"a\tb=c", 7, 800ns}}, {{"wait", 5, 4, 600ns, {{100ns, 3}, {300ns, 1}}}}};

class Written : public ::testing::TestWithParam<Format> {
 protected:
  std::string path() const { return sandbox_.path() / "p"; }
  std::string text() const { return sandbox_.read("p"); }

  testing::Sandbox sandbox_;
};

TEST_P(Written, EverythingIsReadBack) {
  Writer writer(path(), GetParam());
  writer.write(Startup{1'700'000'000'123'456'789ns, {"./app", "", "a\tb"}, "/home", "host", "machine", "perf", 3});
  writer.write(kExperiment);
  for (int i = 0; i < 2; ++i)
    writer.write({{kTarget, 2, 20ns, {5ns, 1ns}, "x = 1;", "abc"}}, {100ns, {30ns}, 90ns, 9ns, {"a\tb=c", "", "wait"}});
  writer.write(Note{"kept", "first", ""});
  writer.write(Note{"kept", "second", "Do this.\nThen that."});
  writer.write(Note{"withdrawn", "third", ""});
  writer.write(Note{"withdrawn", "", ""});

  const Profile profile = parsed(text());
  EXPECT_THAT(profile.notes, IsEmpty());
  EXPECT_THAT(measured(profile),
              ElementsAre(kTarget.location + "@0.25 a\tb=c 7/800", kTarget.location + "@0.25 wait 4/600"));
  const profile::Run& run = profile.runs.at(0);
  EXPECT_EQ(run.startup.time, 1'700'000'000'123'456'789ns);
  EXPECT_THAT(run.startup.command, ElementsAre("./app", "", "a\tb"));
  EXPECT_EQ(run.startup.rank, 3);
  EXPECT_EQ(run.slices.at(0).start, 5us);
  EXPECT_EQ(run.slices[0].selected_time, 400ns);
  EXPECT_EQ(run.slices[0].measurements[1].histogram.at(1).latency, 300ns);
  EXPECT_EQ(profile.targets.at(0).kind, TargetKind::kFunction);
  EXPECT_EQ(profile.targets[0].function, kTarget.function);
  EXPECT_EQ(profile.targets[0].text, "x = 1;");
  EXPECT_THAT(run.samples.at(TargetId{}).baseline_time, ElementsAre(10ns, 2ns));
  EXPECT_THAT(run.runtime.baselines, ElementsAre(60ns));
  EXPECT_THAT(run.runtime.points, ElementsAre("a\tb=c", "", "wait"));
  EXPECT_EQ(run.runtime.unattributed, 18ns);
  ASSERT_EQ(run.notes.size(), 1);
  EXPECT_EQ(run.notes[0].remedy, "Do this.\nThen that.");
}

TEST_P(Written, BuildsMarksAndTimeWithoutALineAreReadBack) {
  Writer writer(path(), GetParam());
  writer.write(Startup{.label = "a\tb"});
  writer.write(Binary{"/bin/app", "ab12"});
  Experiment marked = kExperiment;
  marked.mark = Mark::kThrottled;
  writer.write(marked);
  const Unattributed place{"app", "/lib/libz.so", "inflate", Unattributed::Reason::kNoUnwindTable, 7ns};
  writer.write({place, place});
  writer.write({{.target = kTarget, .count = 1, .time = 9ns, .waited = 4ns}}, {});

  const Profile profile = parsed(text());
  EXPECT_THAT(profile.notes, IsEmpty());
  EXPECT_THAT(measured(profile), IsEmpty());
  const profile::Run& run = profile.runs.at(0);
  EXPECT_EQ(run.startup.label, "a\tb");
  EXPECT_THAT(run.build_ids.at("/bin/app"), ElementsAre("ab12"));
  EXPECT_EQ(run.marked.at("throttled"), 1);
  EXPECT_EQ(run.unattributed.at({"app", "/lib/libz.so", "inflate", place.reason}), 14ns);
  EXPECT_EQ(run.samples.at(TargetId{}).waited, 4ns);
  EXPECT_EQ(run.runtime.time, 0ns);
}

TEST_P(Written, AFileTornAnywhereYieldsNoWrongMeasurementAndCanBeAppendedTo) {
  {
    Writer writer(path(), GetParam());
    writer.write(Startup{});
    writer.write(kExperiment);
  }
  const std::string whole = text();
  const std::vector<std::string> all = measured(parsed(whole));
  for (std::size_t length = whole.find("time") + 4; length < whole.size(); ++length) {
    sandbox_.write("p", whole.substr(0, length));
    EXPECT_THAT(measured(parsed(text())), ::testing::IsSubsetOf(all)) << length;
    Writer writer(path(), GetParam());
    writer.write(Startup{.host = "later"});
    writer.write(kExperiment);
    EXPECT_EQ(measured(parsed(text(), writer.run_ids())), all) << length;
    EXPECT_EQ(parsed(text()).runs.back().startup.host, "later") << length;
  }
}

TEST_P(Written, RunsThatAppendAtOnceStayApart) {
  Writer first(path(), GetParam());
  Writer second(path(), Format::kJsonLines);
  first.write(Startup{});
  second.write(Startup{});
  for (Writer* writer : {&first, &second, &first}) writer->write(kExperiment);
  const Profile profile = parsed(text());
  ASSERT_EQ(profile.runs.size(), 2);
  EXPECT_EQ(profile.runs[0].slices.size(), 2);
  EXPECT_EQ(parsed(text(), second.run_ids()).runs.at(0).slices.size(), 1);
}

TEST_P(Written, ARunThatIsThereTwiceCountsOnce) {
  Writer writer(path(), GetParam());
  writer.write(Startup{});
  writer.write(kExperiment);
  const Profile profile = parsed(text() + text());
  EXPECT_EQ(measured(profile), measured(parsed(text())));
  EXPECT_THAT(profile.notes, ElementsAre(HasSubstr("read already")));
}

TEST_P(Written, NoRecordPassesTheReadersLimit) {
  Writer writer(path(), GetParam());
  const std::string huge(200'000, '\x01');
  writer.write(Startup{.command = std::vector<std::string>(100, huge), .directory = huge, .host = "\xff"});
  EXPECT_EQ(parsed(text()).runs.size(), 1);
}

INSTANTIATE_TEST_SUITE_P(Formats, Written, ::testing::Values(Format::kJsonLines, Format::kLegacy),
                         [](const auto& test) { return test.param == Format::kLegacy ? "Legacy" : "Json"; });

TEST(Writer, CozFieldsMeanWhatCozExpects) {
  const testing::Sandbox sandbox;
  Writer(sandbox.path() / "json", Format::kJsonLines).write(kExperiment);
  EXPECT_THAT(sandbox.read("json"), HasSubstr("\"delta\":8.75}"));
  EXPECT_THAT(sandbox.read("json"), HasSubstr("\"difference\":0.6}"));
  Writer legacy(sandbox.path() / "legacy", Format::kLegacy);
  for (int i = 0; i < 20; ++i) legacy.write(kExperiment);
  const auto sum = [&](const std::string& key) {
    return sandbox.must("awk -F '" + key + "=' '{ sum += int($2) } END { print sum }' legacy");
  };
  EXPECT_EQ(sum("delta"), "175\n");
  EXPECT_EQ(sum("difference"), "12\n");
}

TEST(Writer, LeavesOtherFilesAlone) {
  const testing::Sandbox sandbox;
  for (const std::string content :
       {"int main() {}\n", "{\n  \"a\": 1\n}\n", "{\"type\":\"experiment\"}\n", "startup took 3 s\n", "\177ELF",
        R"({"name":"app","type":"module"})", "{\"type\":\"startup\",\n\"name\":\"app\"\n}\n", "[]", "{}",
        "{\"type\":\"startup\",\"time\":1}\n{\"type\":\"request\",\"time\":2}\n"}) {
    sandbox.write("p", content);
    EXPECT_THAT([&] { Writer(sandbox.path() / "p", Format::kJsonLines); },
                ThrowsMessage<Error>(HasSubstr("not a profile")));
    EXPECT_EQ(sandbox.read("p"), content);
  }
  EXPECT_THROW(Writer(sandbox.path(), Format::kJsonLines), Error);
  EXPECT_THROW(Writer(sandbox.path() / "missing/p", Format::kJsonLines), Error);
}

TEST(Writer, AppendsToCozsProfilesHoweverTheyWereSaved) {
  for (const std::string& text : {kJson, kLegacy, "\xef\xbb\xbf" + kLegacy, kJson + "{\"ty", std::string("\n")}) {
    std::istringstream stream(text);
    EXPECT_TRUE(begins_as_profile(stream)) << text;
  }
}

TEST(Writer, RemovesOnlyAnEmptyFileOfItsOwnThatNoOtherRunUses) {
  const testing::Sandbox sandbox;
  const std::filesystem::path path = sandbox.path() / "p";
  { const Writer unused(path, Format::kJsonLines); }
  EXPECT_FALSE(exists(path));
  auto creator = std::make_unique<Writer>(path, Format::kJsonLines);
  {
    const Writer other(path, Format::kJsonLines);
    creator.reset();
  }
  EXPECT_TRUE(exists(path));
}

TEST(Writer, DevicesNeitherHangNorCrash) {
  Writer null("/dev/null", Format::kJsonLines);
  null.write(kExperiment);
  EXPECT_EQ(null.failure(), "");
  EXPECT_FALSE(null.can_be_read_back());
  Writer full("/dev/full", Format::kJsonLines);
  full.write(kExperiment);
  EXPECT_THAT(full.failure(), HasSubstr("No space left"));
}

TEST(Writer, PipesNeitherHangNorCrash) {
  const testing::Sandbox sandbox;
  const std::string path = sandbox.path() / "pipe";
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  EXPECT_THROW(Writer(path, Format::kJsonLines), Error);
  const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
  Writer unread(path, Format::kJsonLines);
  Writer abandoned(path, Format::kJsonLines);
  while (unread.failure().empty()) unread.write(kExperiment);
  EXPECT_THAT(unread.failure(), HasSubstr("stopped reading"));
  close(reader);
  abandoned.write(kExperiment);
  EXPECT_THAT(abandoned.failure(), HasSubstr("Broken pipe"));
}

}  // namespace
}  // namespace causal::profile
