#include "report/page/anonymous.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

namespace causal::page {
namespace {

using nlohmann::json;

void expect_becomes(const char* before, const char* after) {
  json data = json::parse(before);
  make_anonymous(data, "/home/al/my plots");
  EXPECT_EQ(data.dump(), json::parse(after).dump());
}

TEST(Anonymous, ARunKeepsOnlyItsProgramsNameAndItsHostsNumber) {
  expect_becomes(
      R"([{"command":["/home/al/app","--password=x"],"directory":"/home/al","host":"db7"},{"host":"db8"},{"host":"db7"}])",
      R"([{"command":["app"],"host":"host 1"},{"host":"host 2"},{"host":"host 1"}])");
}

TEST(Anonymous, PathsKeepWhatIsBelowTheRunsFolderOrWhatTellsThemApart) {
  expect_becomes(R"([{"directory":"/home/al/p"},{"location":"/home/al/p/src/a.c:3","file":"/home/al/p/src/a.c"},
                     {"location":"/srv/x/net/io.c:1"},{"location":"/srv/x/disk/io.c:1"},{"binary":"/srv/x/libz.so"},
                     {"location":"../../home/al/b.c:2"},{"location":"lib/c.c:1"}])",
                 R"([{},{"location":"src/a.c:3","file":"src/a.c"},
                     {"location":"net/io.c:1"},{"location":"disk/io.c:1"},{"binary":"libz.so"},
                     {"location":"b.c:2"},{"location":"lib/c.c:1"}])");
}

TEST(Anonymous, NamesLoseTheirPathsButARouteStays) {
  expect_becomes(R"x([{"name":"/home/al/a.c:9"},{"name":"/api/users"},{"function":"(lambda at /home/al/a.c:1:2)"},
                      {"function":"operator/(a, b)"}])x",
                 R"x([{"name":"a.c:9"},{"name":"/api/users"},{"function":"(lambda at a.c:1:2)"},
                      {"function":"operator/(a, b)"}])x");
}

TEST(Anonymous, NotesAndTitlesGiveNothingAwayAndKeepTheirSense) {
  expect_becomes(R"({"command":["app","--key=K7","run","2"],"host":"db","title":"profile-db.jsonl","notes":[
                     "\"op\" on db, with --key=K7: run gdb in 2 of 3", "line 1 of /home/al/my plots/p.jsonl",
                     "/opt/secret/app has no -g; see /proc/sys/kernel/perf_event_paranoid"]})",
                 R"({"command":["app"],"host":"host 1","title":"profile-host 1.jsonl","notes":[
                     "\"op\" on host 1, with …: run gdb in 2 of 3", "line 1 of p.jsonl",
                     "app has no -g; see /proc/sys/kernel/perf_event_paranoid"]})");
}

TEST(Anonymous, SourceTextStaysAsItIs) {
  const char* source = R"x({"excerpts":[{"lines":["open(\"/etc/app/config\")"]}]})x";
  expect_becomes(source, source);
}

}  // namespace
}  // namespace causal::page
