// The command's files, browser and server. What the page shows is tested in viewer/tests.
#include <gtest/gtest.h>

#include "support/sandbox.h"

namespace causal::testing {
namespace {

constexpr const char* kProfile =
    "startup\ttime=1\n"
    "experiment\tselected=app.c:1\tspeedup=0.00\tduration=1000000\tselected-samples=1\n"
    "throughput-point\tname=op\tdelta=100\n"
    "experiment\tselected=app.c:1\tspeedup=0.50\tduration=1000000\tselected-samples=1\n"
    "throughput-point\tname=op\tdelta=125\n";

bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

class Plot : public ::testing::Test {
 protected:
  Plot() {
    box_.write("profile.jsonl", kProfile);
    box_.write("app.c", "int quoted_source;\n");
    box_.write("browser", "#!/bin/sh\necho \"$@\" > opening && mv opening opened\n");
    box_.must("chmod +x browser");
  }

  Outcome run(const std::string& command) const {
    return box_.run("unset BROWSER DISPLAY WAYLAND_DISPLAY\n" + command);
  }

  Sandbox box_;
};

TEST_F(Plot, SaysWhereThePageIsWhenThereIsNoBrowser) {
  for (const char* command : {"causal plot", "BROWSER=absent causal plot"}) {
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_TRUE(has(outcome.err, box_.path() / "profile.html")) << outcome.err;
    EXPECT_TRUE(has(outcome.err, "no browser")) << outcome.err;
  }
}

TEST_F(Plot, QuotesTheSourceOfAProfileWithNoHashesOnlyOnRequest) {
  EXPECT_TRUE(has(run("causal plot").err, "--trust-sources"));
  EXPECT_FALSE(has(box_.read("profile.html"), "quoted_source"));
  run("causal plot --trust-sources");
  EXPECT_TRUE(has(box_.read("profile.html"), "quoted_source"));
}

TEST_F(Plot, WritesNothingMoreReadableThanWhatItRead) {
  box_.must("cp profile.jsonl old.jsonl && chmod 644 profile.jsonl && chmod 640 old.jsonl && chmod 600 app.c");
  const auto mode = [&](const std::string& command) { return run("umask 022; " + command + "; stat -c %a out").out; };
  EXPECT_EQ(mode("causal plot -o out"), "644\n");
  EXPECT_EQ(mode("causal plot -o out --baseline old.jsonl"), "640\n");
  EXPECT_EQ(mode("causal plot -o out --trust-sources"), "600\n");
  EXPECT_EQ(mode("rm out; causal plot -i old.jsonl --json out"), "640\n");
  EXPECT_EQ(mode("rm out; cat old.jsonl | causal plot -i - -o out"), "600\n");
}

TEST_F(Plot, ReplacesOnlyAFileOfTheSameKind) {
  box_.write("package.json", R"({"name": "mine"})");
  box_.write("index.html", "<!doctype html><p>mine");
  box_.must("causal plot --no-browser -o page.html && causal plot --json report.json");
  for (const char* options : {"--json package.json", "-o index.html", "--json page.html", "-o report.json"}) {
    EXPECT_TRUE(has(run(std::string("causal plot ") + options).err, "left as it is")) << options;
  }
  box_.must("causal plot --no-browser -o page.html && causal plot --json report.json");
}

TEST_F(Plot, OpensTheBrowserUnlessToldNotTo) {
  EXPECT_NE(run("BROWSER=./browser causal plot --no-browser; test -e opened").status, 0);
  run("BROWSER=absent:./browser causal plot -o 'a $page.html' && until test -e opened; do sleep 0.05; done");
  EXPECT_EQ(box_.read("opened"), (box_.path() / "a $page.html\n").string());
}

TEST_F(Plot, NeverOverwritesAProfile) {
  box_.must("cp profile.jsonl other.coz && ln -s profile.jsonl link.html");
  for (const char* options : {"-o profile.jsonl", "-o other.coz", "-o link.html", "--json other.coz"}) {
    const Outcome outcome = run(std::string("causal plot ") + options);
    EXPECT_EQ(outcome.status, 1) << options;
    EXPECT_TRUE(has(outcome.err, "left as it is")) << outcome.err;
  }
  EXPECT_EQ(box_.read("profile.jsonl"), kProfile);
  EXPECT_EQ(box_.read("other.coz"), kProfile);
  EXPECT_EQ(run(": > empty.jsonl; causal plot -i empty.jsonl -o ./empty.jsonl").status, 1);
}

TEST_F(Plot, PrintsWhatReportPrints) {
  EXPECT_EQ(box_.must("causal plot --text"), box_.must("causal report"));
  EXPECT_EQ(box_.must("causal plot --json"), box_.must("causal report --json"));
  EXPECT_EQ(box_.must("causal plot -j out.json && causal plot -t --json out.json"), box_.must("causal report"));
  EXPECT_EQ(box_.read("out.json"), box_.must("causal report --json"));
  EXPECT_NE(run("test -e profile.html").status, 0);
}

TEST_F(Plot, RefusesBadOptionsWithTheCause) {
  EXPECT_TRUE(has(run("causal plot --port 65536").err, "65535"));
  EXPECT_TRUE(has(run("causal plot -o absent/page.html").err, "cannot write absent/page.html"));
  EXPECT_TRUE(has(run("causal plot -i absent.jsonl").err, "absent.jsonl"));
  EXPECT_TRUE(has(run("causal plot --text -o page.html").err, "no page"));
}

TEST_F(Plot, ServesThePageOnlyAtItsSecretAddressWhileAnotherClientIsSilent) {
  const Outcome outcome = run(R"sh(
    causal plot --trust-sources --port 0 2> log & trap "kill $!" EXIT
    until port=$(grep -oP '127.0.0.1:\K\d+' log); do kill -0 $! || exit; sleep 0.05; done
    secret=$(grep -oP ':\d+\K/[0-9a-f]{32}' log)
    exec 4<> /dev/tcp/127.0.0.1/$port
    get() { exec 3<> /dev/tcp/127.0.0.1/$port; printf 'GET %s HTTP/1.1\r\nHost: %s\r\n\r\n' "$@" >&3; cat <&3; }
    get $secret localhost:$port > page
    get / localhost:$port > root
    get ${secret%?}x localhost:$port > near
    get /app.c localhost:$port > file
    get $secret localhost.example.test > foreign
    causal plot --port $port)sh");
  EXPECT_TRUE(has(box_.read("page"), "quoted_source"));
  EXPECT_TRUE(box_.read("page").ends_with("</html>\n"));
  for (const char* refused : {"root", "near", "file", "foreign"}) {
    EXPECT_TRUE(box_.read(refused).starts_with("HTTP/1.1 403")) << refused;
    EXPECT_FALSE(has(box_.read(refused), "quoted_source")) << refused;
  }
  EXPECT_TRUE(has(outcome.err, "Address already in use")) << outcome.err;
}

TEST_F(Plot, GivesTheBrowserAPrivateFileInPlaceOfTheSecret) {
  const Outcome outcome = run(R"sh(
    TMPDIR=$PWD BROWSER=./browser causal plot --port 0 2> log &
    until test -e opened; do kill -0 $! || exit; sleep 0.05; done
    grep -oP 'http://\S+' log | tr -d '\n' > address
    cp "$(< opened)" signpost; stat -c %a "$(< opened)"
    kill $!; wait; test -e "$(< opened)" || echo removed)sh");
  EXPECT_EQ(outcome.out, "600\nremoved\n");
  const std::string address = box_.read("address");
  EXPECT_TRUE(has(box_.read("signpost"), address));
  EXPECT_FALSE(has(box_.read("opened"), address.substr(address.rfind('/') + 1)));
}

}  // namespace
}  // namespace causal::testing
