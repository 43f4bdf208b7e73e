#include "symbols/spin_loops.h"

#include <gmock/gmock.h>

#include <map>
#include <sstream>

#include "support/sandbox.h"

namespace causal::symbols {
namespace {

struct Instruction {
  FileAddress address;
  std::string text;
};

// By objdump, so that the instructions' bounds do not come from the code under test.
std::map<std::string, std::vector<Instruction>> disassemble(const std::string& listing) {
  std::map<std::string, std::vector<Instruction>> functions;
  std::istringstream lines(listing);
  std::string name;
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with(">:")) name = line.substr(line.find('<') + 1, line.size() - line.find('<') - 3);
    if (line.starts_with(' ') && line.find(':') != std::string::npos) {
      functions[name].push_back({FileAddress{std::stoull(line, nullptr, 16)}, line.substr(line.find(':'))});
    }
  }
  return functions;
}

class SpinLoops : public ::testing::TestWithParam<const char*> {};

TEST_P(SpinLoops, AreToldFromLoopsThatWork) {
  const testing::Sandbox sandbox;
  sandbox.must(std::string(GetParam()) + " -shared -fPIC -nostdlib $SOURCE/tests/launcher/symbols/loops.c -o loops");
  Binary binary(sandbox.path() / "loops", Reading::kSymbolsOnly);
  int waiting = 0;
  for (const auto& [name, instructions] : disassemble(sandbox.must("llvm-objdump -d --no-show-raw-insn loops"))) {
    std::string spinning;
    for (const auto& [address, text] : instructions) {
      const auto loop = spin_loop_at(binary, address);
      if (!loop) continue;
      spinning += text + "\n";
      EXPECT_TRUE(loop->contains(address));
    }
    if (name.starts_with("waits_")) {
      ++waiting;
      EXPECT_NE(spinning, "") << name;
    } else if (name == "alternates") {
      EXPECT_NE(spinning, "");
      EXPECT_THAT(spinning, ::testing::Not(::testing::HasSubstr("nop\n")));
    } else {
      EXPECT_EQ(spinning, "") << name;
    }
  }
  EXPECT_GE(waiting, 8);
}

INSTANTIATE_TEST_SUITE_P(Compilers, SpinLoops,
                         ::testing::Values("gcc -O0", "gcc -O1", "gcc -O2", "gcc -Os", "clang -O0", "clang -O2",
                                           "clang -O2 --target=aarch64-linux-gnu -fuse-ld=lld"));

TEST(PollingFunctions, AreKnownByName) {
  for (const char* name : {"opal_progress", "ompi_request_default_wait_all", "MPID_Progress_wait", "sched_yield",
                           "kmp_flag_64<false, true>::wait", "__kmp_wait_4"}) {
    EXPECT_TRUE(is_polling_function(name)) << name;
  }
  for (const char* name : {"", "wait", "progress", "MPI_Allreduce", "__kmp_invoke_microtask"}) {
    EXPECT_FALSE(is_polling_function(name)) << name;
  }
}

}  // namespace
}  // namespace causal::symbols
