// Each program in tests/scenarios behaves the same alone and under the profilers, and is understood.
#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include "end_to_end/profiled.h"

namespace causal::testing {
namespace {

namespace fs = std::filesystem;

fs::path scenarios() { return source_dir() / "tests/scenarios"; }

std::vector<std::string> scenario_files() {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(scenarios())) {
    if (entry.path().extension().string().starts_with(".c")) names.push_back(entry.path().filename());
  }
  std::sort(names.begin(), names.end());
  return names;
}

class Scenario : public ::testing::TestWithParam<std::string> {
 protected:
  static std::string setting(const std::string& name, const std::string& otherwise = "") {
    std::ifstream source(scenarios() / GetParam());
    for (std::string line; std::getline(source, line);) {
      if (line.starts_with("// " + name + ": ")) return line.substr(name.size() + 5);
    }
    return otherwise;
  }

  // Through a copy of the tree, which another user can read wherever the checkout is.
  void expect_same_as(const Outcome& alone, const std::string& profiler) const {
    const Outcome profiled =
        box.run(fmt::format("{} tree/bin/causal {} --- {}", setting("under"), profiler, setting("start", "./app")));
    EXPECT_EQ(profiled.status, alone.status) << profiler << profiled.err;
    EXPECT_EQ(profiled.out, alone.out) << profiler;
  }

  Profiled box;
};

TEST_P(Scenario, BehavesAsItDoesAloneAndIsUnderstood) {
  if (setting("needs") == "root" && geteuid() != 0) GTEST_SKIP() << "needs root";
  box.must(fmt::format(
      "CASE={0}/{1} PLAIN={0}/plain.c FLAGS=\"{2}\"\n{3}\nmkdir tree; cp -r $BUILD/bin $BUILD/lib tree",
      scenarios().string(), GetParam(), kScenarioFlags, setting("build", "cc $FLAGS $CASE -o app") + " || exit"));
  const Outcome alone = box.run(setting("under") + ' ' + setting("start", "./app"));
  ASSERT_THAT(alone.out, Not(HasSubstr("failed:")));
  ASSERT_THAT(alone.status, ::testing::AnyOf(0, 128 + SIGABRT)) << alone.err;

  expect_same_as(alone, "run");
  if (setting("heap") != "refuses") expect_same_as(alone, "heap");
  if (!setting("says").empty()) {
    EXPECT_THAT(box.notes(), HasSubstr(setting("says")));
  } else {
    const Json report = box.report();
    EXPECT_THAT(report["samples"].dump(), HasSubstr(box.hot_line() + '"'));
    EXPECT_THAT(report["notes"].dump(), Not(HasSubstr("could not be followed")));
    EXPECT_THAT(report["notes"].dump(), Not(HasSubstr("went unsampled")));
  }
}

INSTANTIATE_TEST_SUITE_P(Each, Scenario, ::testing::ValuesIn(scenario_files()),
                         [](const auto& test) { return fs::path(test.param).stem().string(); });

}  // namespace
}  // namespace causal::testing
