// The system's own programs start in more ways than any that we write. Each must behave as it does alone.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <sstream>

#include "support/sandbox.h"

namespace causal::testing {
namespace {

struct Tool {
  std::string name;
  std::string words;   // What comes before the program's.
  bool stands_in;      // It prints nothing on standard output, and passes the program's status on.
  std::size_t stride;  // A slow one takes one program in this many.
};

class SystemPrograms : public ::testing::TestWithParam<Tool> {
 protected:
  // The lines of commands.txt whose programs are installed. Debian's essential packages alone give over a hundred.
  std::vector<std::string> installed_commands() const {
    std::istringstream lines(box.must(R"(
      while read -r program rest; do
        if path=$(PATH=/usr/bin:/bin type -P "$program"); then echo "$path $rest"; fi
      done < "$SOURCE/tests/end_to_end/system_programs/commands.txt")"));
    std::vector<std::string> commands;
    for (std::string line; std::getline(lines, line);) commands.push_back(line);
    return commands;
  }

  // The command is split at spaces, and nothing else in it is special.
  Outcome run(const std::string& prefix, const std::string& command) const {
    return box.run(fmt::format("set -f; export LC_ALL=C.UTF-8; command='{}'; timeout -k 1 30 {} {}", command, prefix,
                               prefix.starts_with("causal bench") ? "\"$command\"" : "$command"));
  }

  Sandbox box;
};

TEST_P(SystemPrograms, GiveTheSameStatusAndOutput) {
  const Tool& tool = GetParam();
  box.write("words", "apple\nbanana\ncherry\ndamson\n");
  const std::vector<std::string> commands = installed_commands();
  ASSERT_GE(commands.size(), 100U);
  for (std::size_t i = 0; i < commands.size(); i += tool.stride) {
    SCOPED_TRACE(commands[i]);
    box.must("rm -f output*");
    const Outcome plain = run("", commands[i]);
    if (!tool.stands_in && plain.status != 0) continue;
    const Outcome watched = run("causal " + tool.words, commands[i]);
    EXPECT_EQ(watched.status, plain.status) << watched.err;
    EXPECT_THAT(watched.err, ::testing::HasSubstr(plain.err));
    if (tool.stands_in) {
      EXPECT_EQ(watched.out, plain.out);
    } else {
      EXPECT_THAT(watched.out, ::testing::HasSubstr(plain.out));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Under, SystemPrograms,
                         ::testing::Values(Tool{"run", "run -o output ---", true, 1},
                                           Tool{"heap", "heap -o output ---", true, 1},
                                           Tool{"bench", "bench -N -r 1 --show-output", false, 1},
                                           Tool{"split_lock", "split-lock ---", false, 8},
                                           Tool{"tlb", "tlb ---", false, 16}),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace causal::testing
