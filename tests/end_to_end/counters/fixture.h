#pragma once

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "base/files/small_file.h"
#include "counters/counter_set.h"
#include "support/sandbox.h"

namespace causal::testing {

using nlohmann::json;

inline bool contains(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

class CommandTest : public ::testing::Test {
 protected:
  void build(const std::string& name, const std::string& flags = "") const {
    box_.must("cc -g -O1 -I$BUILD/include $SOURCE/tests/end_to_end/counters/programs/" + name + ".c -o " + name + ' ' +
              flags);
  }

  json report(const std::string& command) const { return json::parse(box_.must(command)); }

  // "FILE:LINE" of the line of a program that holds `text`.
  std::string line_of(const std::string& name, const std::string& text) const {
    return box_.must("grep -HnF '" + text + "' $SOURCE/tests/end_to_end/counters/programs/" + name +
                     ".c | cut -d: -f1,2 | tr -d '\\n'");
  }

  void expect_refusal(const std::string& command, int status, const std::string& words) const {
    const Outcome outcome = box_.run(command);
    EXPECT_EQ(outcome.status, status) << command;
    EXPECT_TRUE(contains(outcome.err, words)) << command << '\n' << outcome.err;
  }

  // Every field of the kept sample of a format must still be written.
  static void expect_fields_of(const std::string& sample, const json& written) {
    const json fields = written.flatten();
    const json kept =
        json::parse(read_small_file(source_dir() / "tests/end_to_end/counters/samples" / sample)).flatten();
    for (const auto& [path, value] : kept.items()) EXPECT_TRUE(fields.contains(path)) << path;
  }

  static std::string obstacle(const std::string& event) {
    return counters::Plan({{counters::named_event(event)}}).reason(0);
  }

  Sandbox box_;
};

class PerfCommandTest : public CommandTest {
 protected:
  void SetUp() override {
    if (const std::string reason = obstacle("page-faults"); !reason.empty()) GTEST_SKIP() << reason;
  }
};

}  // namespace causal::testing
