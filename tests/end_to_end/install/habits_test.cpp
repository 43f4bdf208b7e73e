// `cargo causal`, debuginfod, and what is said of older kernels and of interpreters.
#include "end_to_end/profiled.h"

namespace causal::testing {
namespace {

using ::testing::AllOf;

TEST(Cargo, BuildsTheChosenProgramWithLinesAndLeavesTheReleaseBuildAlone) {
  const Profiled box;
  const std::string package = "[package]\nname = 'app'\nversion = '0.1.0'\n";
  const std::string stripped = "[profile.release]\nstrip = true\n";
  box.write("Cargo.toml", package + stripped);
  box.write("src/bin/other.rs", "fn main() { println!(\"other\"); }");
  box.write("src/main.rs", R"(fn main() {
    let (start, mut x) = (std::time::Instant::now(), 1u64);
    while start.elapsed().as_millis() < 300 { for i in 0..99999 { x = x.wrapping_mul(x) ^ i; } }
    println!("{} {}", std::env::args().nth(1).unwrap(), x == 0);
})");
  const Outcome unclear = box.run("cargo causal run --offline");
  EXPECT_EQ(unclear.status, 2);
  EXPECT_THAT(unclear.err, AllOf(HasSubstr("several programs: app, other"), HasSubstr("--bin")));
  EXPECT_EQ(box.must("cargo causal run --offline --bin other -o other.jsonl"), "other\n");

  box.write("Cargo.toml", package + "default-run = 'app'\n" + stripped);
  EXPECT_EQ(box.must("cargo causal run --offline -- --word"), "--word false\n");
  EXPECT_THAT(box.must("cargo causal report --json"), HasSubstr("src/main.rs:3"));
  EXPECT_NE(box.run("test -e target/release").status, 0);

  box.write("src/main.rs", "fn main() { missing(); }");
  const Outcome broken = box.run("cargo causal run --offline");
  EXPECT_EQ(broken.status, 1);
  EXPECT_THAT(broken.err, AllOf(HasSubstr("missing"), HasSubstr("`cargo build` failed")));
}

class Debuginfod : public ::testing::Test {
 protected:
  void SetUp() override {
    box_.build("int main(void) { work(1, NULL); }");
    box_.must(R"(id=$(readelf -n app | awk '/Build ID/ { print $3 }'); mkdir -p served/buildid/$id
                 objcopy --only-keep-debug app served/buildid/$id/debuginfo && strip app)");
  }

  // While a server on loopback has the folder `served`, at $URL.
  Outcome with_server(const std::string& command) const {
    return box_.run(R"(python3 -u -m http.server -b 127.0.0.1 -d served 0 >address 2>requests & trap "kill $!" EXIT
        until URL=$(grep -o 'http://[0-9.:]*' address); do sleep 0.05; done
        export DEBUGINFOD_CACHE_PATH=$PWD/cache no_proxy=127.0.0.1
        )" + command);
  }

  Profiled box_;
};

TEST_F(Debuginfod, GivesAStrippedProgramItsLinesOnlyWhereItIsAskedFor) {
  EXPECT_THAT(with_server("DEBUGINFOD_URLS= causal run -o none.jsonl --- ./app").err,
              HasSubstr("no debug information"));
  EXPECT_EQ(box_.read("requests"), "");
  EXPECT_EQ(with_server("DEBUGINFOD_URLS=$URL causal run --- ./app").status, 0);
  EXPECT_THAT(box_.report()["samples"].dump(), HasSubstr(box_.hot_line()));
  EXPECT_EQ(box_.must("grep -c GET requests"), "1\n");  // System libraries are out of scope.
}

TEST_F(Debuginfod, AFileOfAnotherBuildIsIgnored) {
  box_.must("cc -g $SOURCE/tests/scenarios/plain.c -I$BUILD/include -o $(echo served/buildid/*/debuginfo)");
  EXPECT_THAT(with_server("DEBUGINFOD_URLS=$URL causal run --- ./app").err, HasSubstr("no debug information"));
}

TEST_F(Debuginfod, AServerThatIsDownCostsOneWarning) {
  const Outcome outcome = with_server("kill $!; wait; trap - EXIT; DEBUGINFOD_URLS=$URL causal run --- sh -c ./app");
  EXPECT_EQ(outcome.status, 0);
  box_.write("said", outcome.err);
  EXPECT_EQ(box_.must("grep -c 'cannot download the debug file' said"), "1\n");
}

TEST(Doctor, NamesWhatAnOldKernelLacks) {
  EXPECT_THAT(Sandbox().run("setarch --uname-2.6 causal doctor").out,
              AllOf(HasSubstr("Use Linux 4.18"), HasSubstr("CPU timers would interrupt")));
}

TEST(Interpreters, AreToldThatTheirLinesAreNotSeen) {
  const Outcome outcome = Sandbox().run("causal run --- /usr/bin/python3 -c 'sum(i * i for i in range(3000000))'");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("lines of Python cannot be profiled"), Not(HasSubstr("no debug inf"))));
}

}  // namespace
}  // namespace causal::testing
