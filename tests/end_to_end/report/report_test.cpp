#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/sandbox.h"

namespace causal::testing {
namespace {

using Json = nlohmann::json;
using ::testing::HasSubstr;
using ::testing::Not;

// From Debian's coz-profiler.
const std::string kCozViewer = "/usr/share/coz-profiler/viewer";

class ReportCommand : public ::testing::Test {
 protected:
  ReportCommand() { sandbox_.must("cp \"$SOURCE\"/tests/end_to_end/report/version-1.* ."); }

  Json report(const std::string& arguments) const {
    return Json::parse(sandbox_.must("causal report --json " + arguments));
  }
  Json of_paper(const std::string& program) const { return report(kCozViewer + "/profiles/" + program + ".coz"); }

  // The line's entry, with its rank from 1.
  static Json entry(const Json& report, const std::string& line) {
    int rank = 0;
    for (Json target : report["points"][0]["targets"]) {
      target["rank"] = ++rank;
      if (target["location"].get<std::string>().ends_with(line)) return target;
    }
    throw std::runtime_error(line + " is not in the report");
  }

  Sandbox sandbox_;
};

TEST_F(ReportCommand, ReadsVersionOneInBothFormats) {
  for (const char* file : {"version-1.jsonl", "version-1.coz"}) {
    const Json result = report(file);
    const Json best = entry(result, "parse.cpp:12");
    EXPECT_EQ(best["rank"], 1);
    EXPECT_EQ(best["function"], "parse_request");
    EXPECT_EQ(best["line"], 12);
    EXPECT_LT(best["slope_low"], 0.4);
    EXPECT_GT(best["slope_high"], 0.4);
    EXPECT_EQ(best["curve"][0]["gain"], 0);
    EXPECT_NEAR(best["curve"][2]["gain"].get<double>(), 0.32, 0.01);
    EXPECT_EQ(entry(result, "log.cpp:40")["verdict"], "no-gain");
    EXPECT_NEAR(result["points"][1]["targets"][0]["percentiles"]["p99"][2]["gain"].get<double>(), 0.32, 0.01);
    EXPECT_EQ(result["samples"][0]["location"], "/src/log.cpp:40");
    EXPECT_NEAR(result["unattributed_share"].get<double>(), 20.0 / 520, 1e-6);
    EXPECT_EQ(result["runs"][0]["command"], Json({"./server", "--threads", "2"}));
    EXPECT_EQ(result["notes"], Json({"3 samples were lost. Run on a quieter machine."}));
  }
}

TEST_F(ReportCommand, ReadsVersionOneWithStacks) {
  const Json calls = report("version-1.stacks.jsonl --by call");
  EXPECT_EQ(entry(calls, "app.c:5")["callee"], "spin");
  EXPECT_NEAR(entry(calls, "app.c:5")["best_gain"].get<double>(), 0.75, 0.05);
  EXPECT_NEAR(entry(calls, "app.c:6")["best_gain"].get<double>(), 0.25, 0.05);
  EXPECT_EQ(sandbox_.must("causal report version-1.stacks.jsonl --folded stacks > /dev/null && cut -d';' -f6- stacks"),
            "main 738\nmain;parse;spin 1497714\nmain;reply;spin 498157\n");
}

TEST_F(ReportCommand, ReadsVersionOneWithSlowdowns) {
  const Json lines = report("version-1.slowdowns.jsonl");
  EXPECT_NEAR(lines["points"][0]["sum"].get<double>(), 1, 0.15);
  EXPECT_NEAR(entry(lines, "app.c:8")["slowdown_slope"].get<double>(), 0.75, 0.1);
  EXPECT_NEAR(entry(lines, "app.c:9")["slowdown_slope"].get<double>(), 0.25, 0.05);
  const std::string text = sandbox_.must("COLUMNS=140 causal report version-1.slowdowns.jsonl");
  EXPECT_THAT(text, HasSubstr("Confirmed: really slowing it says"));
  EXPECT_THAT(text, HasSubstr("thread app:consume waits for it in sem_wait at app.c:3"));
  EXPECT_THAT(text, HasSubstr("The experiments cost the program"));
}

// The slower rank takes 5 ms and the other 3, so the gain levels off at 40%. Each speedup was tried only three times.
TEST_F(ReportCommand, ReadsVersionOneOfAJob) {
  const Json job = report("version-1.job.jsonl");
  EXPECT_EQ(job["runs"][0]["ranks"], 2);
  EXPECT_EQ(job["points"][0]["control_passes"], true);
  const Json slow = entry(job, "patterns.c:38");
  EXPECT_EQ(slow["ranks"][0]["name"], "rank 1");
  EXPECT_NEAR(slow["best_gain"].get<double>(), 0.4, 0.05);
}

// The line takes 200 of a request's 300 microseconds.
TEST_F(ReportCommand, ReadsVersionOneOfAService) {
  const Json service = report("version-1.service.jsonl");
  EXPECT_EQ(service["points"][0]["budget"]["max_slowdown"], 0.3);
  EXPECT_NEAR(entry(service, "server.c:47")["best_gain"].get<double>(), 0.67, 0.03);
}

TEST_F(ReportCommand, ATreeShortensAMethodToItsTypeAndName) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"app::Parser<std::pair<int, int> >::run<char>", "Parser::run"},
      {"app::Parser::operator std::string", "Parser::operator std::string"},
      {"app::Parser::operator<<", "Parser::operator<<"},
      {"<app::Parser as app::Step>::run", "Parser::run"}};
  for (const auto& [name, shown] : cases) {
    sandbox_.must("sed 's/\"parse\"/\"" + name + "\"/' version-1.stacks.jsonl > profile.jsonl");
    EXPECT_THAT(sandbox_.must("causal report"), HasSubstr("main > " + shown + "\n")) << name;
  }
}

TEST_F(ReportCommand, PoolsFilesButNeverOneTwice) {
  const auto experiments = [&](const std::string& files) { return report(files)["points"][0]["experiments"]; };
  EXPECT_EQ(experiments("-i version-1.jsonl version-1.coz"), 50);
  EXPECT_EQ(experiments("-i version-1.jsonl -i ./version-1.jsonl"), 25);
  EXPECT_EQ(experiments("-i - < <(cat version-1.coz)"), 25);
}

TEST_F(ReportCommand, SelectsPointsTargetsAndHosts) {
  const Json result = report("version-1.jsonl --point request --top 1 --split-hosts");
  ASSERT_EQ(result["points"].size(), 1);
  EXPECT_EQ(result["points"][0]["kind"], "latency");
  EXPECT_EQ(result["points"][0]["host"], "box");
  EXPECT_EQ(result["points"][0]["targets"].size(), 1);
}

TEST_F(ReportCommand, ComparesWithABaselineWhoseLinesHaveMoved) {
  sandbox_.must("sed s/parse.cpp:12/parse.cpp:17/ version-1.jsonl > profile.jsonl");
  EXPECT_EQ(entry(report("--baseline version-1.coz"), "parse.cpp:17")["before"]["location"], "/src/parse.cpp:12");
  EXPECT_THAT(sandbox_.must("causal report --baseline version-1.coz"), HasSubstr("per visit, was 100 µs"));
}

TEST_F(ReportCommand, TheTextGivesTheAnswerThePercentilesAndWhatWasNotAttributed) {
  const std::string text = sandbox_.must("causal report version-1.jsonl");
  for (const char* part : {"if parse.cpp:12 took 80% less time", "p99 (505 µs)", "3.8% of the sampled time"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
  EXPECT_THAT(text, Not(HasSubstr("\033")));
}

TEST_F(ReportCommand, BadInputGetsItsCauseAndARemedy) {
  sandbox_.must("gzip -k version-1.coz && echo hello > notes.txt");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "causal run --- PROGRAM"},
      {".", "is a directory"},
      {"notes.txt", "not a profile"},
      {"version-1.coz.gz", "zcat"},
      {"-i - < <(head -c 2000000 /dev/zero)", "line 1 of standard input is longer than 1 MB"},
      {"version-1.coz --point nope", "It has served, request."},
      {"version-1.coz --top -1", "0 for all"},
      {"version-1.coz > /dev/full", "cannot write"}};
  for (const auto& [arguments, message] : cases) {
    const Outcome outcome = sandbox_.run("causal report " + arguments);
    EXPECT_NE(outcome.status, 0) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST_F(ReportCommand, CozsViewerDrawsTheLegacyFormat) {
  sandbox_.write("open.js", R"(
    const text = require("fs").readFileSync("version-1.coz", "utf8");
    const profile = new Profile(text, null, null, null, (title) => { throw new Error(title); });
    const served = profile.getSpeedupData(2)[0].progress_points.find((point) => point.name === "served");
    console.log(served.measurements[2].progress_speedup);)");
  EXPECT_NEAR(std::stod(sandbox_.must("cat " + kCozViewer + "/js/profile.js <(echo) open.js | node -")), 0.32, 0.01);
}

TEST_F(ReportCommand, FindsWhatTheCozPaperFound) {
  EXPECT_EQ(entry(of_paper("ferret"), "ferret-parallel.c:357")["rank"], 1);
  const Json hash = entry(of_paper("dedup"), "hashtable.c:217");
  EXPECT_EQ(hash["verdict"], "gain");
  EXPECT_LE(hash["rank"], 3);
  const Json fluid = of_paper("fluidanimate");
  EXPECT_EQ(entry(fluid, "parsec_barrier.cpp:151")["verdict"], "contention");
  EXPECT_EQ(entry(fluid, "parsec_barrier.cpp:184")["verdict"], "contention");
}

TEST_F(ReportCommand, SkipsThePapersWrappedDurationsAndNothingElse) {
  int wrapped = 0;
  for (const char* program : {"blackscholes", "dedup", "ferret", "fluidanimate", "memcached", "sqlite", "swaptions"}) {
    const Json result = of_paper(program);
    for (const std::string note : result["notes"]) {
      if (note.find("skipped") == std::string::npos) continue;
      EXPECT_THAT(note, HasSubstr("impossible duration"));
      wrapped += std::stoi(note);
    }
    for (const Json& target : result["points"][0]["targets"]) {
      EXPECT_LT(std::abs(target["slope"].get<double>()), 20) << target["location"];
    }
  }
  EXPECT_EQ(wrapped, 38);
}

}  // namespace
}  // namespace causal::testing
