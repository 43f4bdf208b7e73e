// What the tests of `causal run` share.
#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/sandbox.h"

namespace causal::testing {

using Json = nlohmann::json;
using ::testing::HasSubstr;
using ::testing::Not;

inline const std::string kScenarioFlags = "-O2 -g -pthread -D_GNU_SOURCE -I$SOURCE/tests/scenarios -I$BUILD/include";

class Profiled : public Sandbox {
 public:
  // Builds `app` from C that may use tests/scenarios/hot.h.
  void build(const std::string& source, const std::string& flags = "") const {
    write("app.c",
          "#include <pthread.h>\n#include <signal.h>\n#include <unistd.h>\n#include \"hot.h\"\n#line 1\n" + source);
    must("cc " + kScenarioFlags + " app.c -o app " + flags);
  }

  Json report(const std::string& flags = "") const { return Json::parse(must("causal report --json " + flags)); }

  // In lower case, as a warning begins.
  std::string notes() const { return must("causal report --json | grep -o '\"notes\".*' | tr A-Z a-z"); }

  int experiments() const { return std::stoi(run("grep -c '\"experiment\"' profile.jsonl").out); }

  std::string hot_line() const {
    const std::string line = must("grep -n '// HOT' $SOURCE/tests/scenarios/hot.h");
    return "hot.h:" + line.substr(0, line.find(':'));
  }
};

}  // namespace causal::testing
