#include "symbols/scope.h"

#include <gmock/gmock.h>

#include "support/sandbox.h"
#include "symbols/executable.h"
#include "symbols/shared_libraries.h"

namespace causal::symbols {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::Not;

constexpr const char* kProject = "/home/me/src/project";

TEST(Pattern, MatchesTheWholeTextWithPercentForAnyRun) {
  for (const char* pattern : {"%", "%%", "/a/b.c", "/a/%", "%.c", "%/%.%", "/a/b%.c"}) {
    EXPECT_TRUE(matches_pattern(pattern, "/a/b.c")) << pattern;
  }
  for (const char* pattern : {"", "/a", "b.c", "%.h", "%b%b%", "/a/b.%.c"}) {
    EXPECT_FALSE(matches_pattern(pattern, "/a/b.c")) << pattern;
  }
}

TEST(Scope, ByDefaultHoldsTheUsersSourcesWhereverTheyAre) {
  for (const char* path : {"/home/me/a.c", "/usr/src/app/a.c", "/opt/app/include/a.h", "/usr/local/src/a.c", "src/a.c",
                           "../a.c", "/home/me/lib/a.c", "/home/me/mycoz.h", "/home/me/sysdeps/a.c"}) {
    EXPECT_TRUE(Scope().includes_source(path)) << path;
  }
  for (const char* path :
       {"", "/usr/include/stdio.h", "/usr/local/include/boost/any.hpp", "/usr/lib/llvm-14/lib/clang/14/include/a.h",
        "/opt/gcc/include/c++/13/vector", "/opt/llvm/include/c++/v1/vector", "/opt/gcc/lib/gcc/x/13/include/a.h",
        "/opt/conda/x/sysroot/usr/include/stdio.h", "/rustc/0123abcd/library/core/src/ptr.rs",
        "/home/me/.rustup/toolchains/x/lib/rustlib/src/a.rs", "/rust/deps/hashbrown-0.16.1/src/raw.rs",
        "/usr/src/rustc-1.63.0/library/std/src/rt.rs", "csu/init.c", "sysdeps/x86_64/start.S",
        "/build/glibc-abc/glibc-2.35/csu/init.c", "/home/me/<built-in>", "<artificial>", "/home/me/coz.h"}) {
    EXPECT_FALSE(Scope().includes_source(path)) << path;
  }
}

TEST(Scope, KnowsRustsLibraryUnderAnyPrefixButNotAProjectThatResemblesIt) {
  for (const char* path : {"/build/rustc-aB3xYz/rustc-1.75.0+dfsg0ubuntu1/library/core/src/slice/sort.rs",
                           "/builddir/build/BUILD/rustc-1.80.0-src/library/alloc/src/vec/mod.rs",
                           "/build/rustc-1.77.2-src/vendor/hashbrown/src/raw/mod.rs", "/cache/7/library/std/src/rt.rs",
                           "library/core/src/../../stdarch/crates/core_arch/src/x86/sse2.rs"}) {
    EXPECT_FALSE(Scope().includes_source(path)) << path;
  }
  const testing::Sandbox box;
  box.write("library/core/src/lib.rs", "");
  EXPECT_TRUE(Scope().includes_source((box.path() / "library/core/src/lib.rs").string()));
  EXPECT_TRUE(Scope().includes_source("/home/me/library/books/src/lib.rs"));
  EXPECT_TRUE(Scope().includes_source("/home/me/app/vendor/rustc-hash/src/lib.rs"));
}

TEST(Scope, TakesSourcePatternsAsAUserWouldTypeThem) {
  const auto selects = [](const char* pattern, const std::string& path) {
    return Scope{.sources = {pattern}, .folder = kProject}.includes_source(path);
  };
  for (const char* pattern : {"%", "%/src/net/%", "/home/me/src/project/%", "/home/me/src/project", "src", "src/",
                              "src/%", "./src/net/%.c", "../project/src", "net/tcp.c", "tcp.c", "tcp%", "net"}) {
    EXPECT_TRUE(selects(pattern, std::string(kProject) + "/src/net/tcp.c")) << pattern;
    EXPECT_TRUE(selects(pattern, "src/net/tcp.c")) << pattern;
  }
  for (const char* pattern : {"", "src", "src/%", "cp.c", "./tcp.c", "/tcp.c", "li"}) {
    EXPECT_FALSE(selects(pattern, std::string(kProject) + "/lib/tcp.c")) << pattern;
  }
  EXPECT_TRUE(selects("src/tcp.c", "/build/elsewhere/src/tcp.c"));
  EXPECT_TRUE(selects("/usr/include/%", "/usr/include/c++/12/bits/stl_algo.h"));
  EXPECT_TRUE(selects("stl_algo.h", "/usr/include/c++/12/bits/stl_algo.h"));
  EXPECT_FALSE(selects("include/%", "/usr/include/c++/12/bits/stl_algo.h"));
  EXPECT_FALSE(selects("include/%.h", "/usr/include/c++/12/bits/stl_algo.h"));
}

TEST(Scope, ByDefaultHoldsNoSystemOrToolchainLibrary) {
  for (const char* path : {"/lib/x86_64-linux-gnu/libc.so.6", "/usr/lib64/libz.so.1", "/opt/conda/lib/libstdc++.so.6",
                           "/opt/causal/lib/libcoz.so", "[vdso]"}) {
    EXPECT_FALSE(Scope().may_include_binary(path, false)) << path;
  }
  for (const char* path : {"/usr/local/lib/libapp.so", "/opt/app/libapp.so", "/home/me/libcozy.so"}) {
    EXPECT_TRUE(Scope().may_include_binary(path, false)) << path;
  }
  EXPECT_TRUE(Scope().may_include_binary("/usr/bin/python3", true));
  EXPECT_FALSE(Scope().includes_binary(Binary("/bin/sh", Reading::kSymbolsOnly), true));
  EXPECT_TRUE(Scope().includes_binary(Binary("/proc/self/exe", Reading::kSymbolsOnly), true));
}

TEST(Scope, BinaryPatternsReplaceTheDefault) {
  EXPECT_TRUE(Scope{.binaries = {"MAIN"}}.may_include_binary("/opt/app", true));
  EXPECT_FALSE(Scope{.binaries = {"MAIN"}}.may_include_binary("/opt/libapp.so", false));
  for (const char* pattern : {"%libz%", "libz.so", "libz.so.1", "/usr/lib/libz.so.1"}) {
    EXPECT_TRUE(Scope{.binaries = {pattern}}.may_include_binary("/usr/lib/libz.so.1.2.13", false)) << pattern;
    EXPECT_FALSE(Scope{.binaries = {pattern}}.may_include_binary("/opt/app", true)) << pattern;
  }
}

TEST(Scope, ExclusionsWinAndPassTimeToTheCaller) {
  const Scope scope{.sources = {"%"}, .excluded = {"tests", "libslow.so"}, .folder = "/p"};
  const InlineChain chain{{"a", "/p/tests/a.h", 1}, {"b", "/p/b.h", 0}, {"c", "/p/c.c", 3}};
  EXPECT_EQ(scope.first_frame(chain), &chain[2]);
  EXPECT_EQ(scope.first_frame({chain[0]}), nullptr);
  EXPECT_FALSE(scope.may_include_binary("/p/libslow.so", false));
  EXPECT_FALSE(scope.may_include_binary("/p/tests/libfake.so", false));
  EXPECT_TRUE(scope.may_include_binary("/p/tests/app", true));
  EXPECT_FALSE(Scope{.excluded = {"app"}}.may_include_binary("/p/tests/app", true));
}

class Inspection : public ::testing::Test {
 protected:
  Inspection() { sandbox_.write("main.c", "int main() {}"); }

  Executable made_by(const std::string& command) const {
    sandbox_.must("rm -f app; " + command);
    return inspect_executable(sandbox_.path() / "app");
  }

  testing::Sandbox sandbox_;
};

TEST_F(Inspection, TellsTheKindsOfProgramApart) {
  using Kind = Executable::Kind;
  EXPECT_EQ(made_by("gcc main.c -o app").kind, Kind::kDynamic);
  EXPECT_EQ(made_by("gcc main.c -o app -static").kind, Kind::kStatic);
  EXPECT_EQ(made_by("gcc main.c -o app -static-pie").kind, Kind::kStatic);
  const std::string cross = "clang main.c -o app -nostdlib -shared -fuse-ld=lld --target=";
  EXPECT_EQ(made_by(cross + "i386-linux-gnu").kind, Kind::kThirtyTwoBit);
  EXPECT_EQ(made_by(cross + "powerpc64le-linux-gnu").kind, Kind::kOtherMachine);
  EXPECT_EQ(made_by("cp $(ldd /bin/sh | grep -o '/[^ ]*ld-linux[^ ]*') app").kind, Kind::kLoader);
  sandbox_.write("go.c", "__attribute__((section(\".go.buildinfo\"))) char mark[] = \"Go\";");
  EXPECT_EQ(made_by("gcc main.c go.c -o app").kind, Kind::kPureGo);
  EXPECT_EQ(made_by("gcc main.c go.c -o app -u pthread_create").kind, Kind::kDynamic);
  EXPECT_EQ(made_by("echo '#!/bin/sh' > app").kind, Kind::kScript);
  EXPECT_EQ(made_by("echo true > app").kind, Kind::kUnknown);
}

TEST_F(Inspection, SeesProgressPointsEvenWhenStripped) {
  sandbox_.write("point.c", "#include <coz.h>\nint main() { COZ_PROGRESS; }");
  sandbox_.write("unused.c", "#include <coz.h>\nint main() {}");
  EXPECT_TRUE(made_by("gcc -O2 -s -I$SOURCE/libcoz/include point.c -o app").uses_progress_points);
  EXPECT_FALSE(made_by("gcc -O2 -I$SOURCE/libcoz/include unused.c -o app").uses_progress_points);
}

TEST_F(Inspection, SetIdCountsOnlyForSomeoneElse) {
  EXPECT_FALSE(made_by("gcc main.c -o app && chmod u+s app").gains_privilege);
  if (getuid() != 0 || sandbox_.run("findmnt -no OPTIONS -T . | grep nosuid").status == 0) return;
  EXPECT_TRUE(made_by("gcc main.c -o app && chown nobody app && chmod u+s app").gains_privilege);
}

TEST_F(Inspection, FindsLibrariesAsTheLoaderDoes) {
  sandbox_.must(
      "mkdir lib && gcc -shared -xc /dev/null -o lib/libb.so && "
      "gcc -shared -xc /dev/null -o lib/liba.so -Wl,--no-as-needed -Llib -lb");
  const std::string link = "gcc main.c -o app -Wl,--no-as-needed -Llib -la -Wl,-rpath-link,lib,-rpath,'$ORIGIN/lib'";
  const std::string app = sandbox_.path() / "app";
  const std::string direct = sandbox_.path() / "lib/liba.so";
  const std::string indirect = sandbox_.path() / "lib/libb.so";

  const Executable with_rpath = made_by(link + ",--disable-new-dtags");
  EXPECT_THAT(with_rpath.needed, ElementsAre("liba.so", "libc.so.6"));
  EXPECT_THAT(linked_libraries(app), ::testing::IsSupersetOf({direct, indirect}));
  EXPECT_THAT(linked_libraries(app), Contains(EndsWith("/libc.so.6")));

  made_by(link + ",--enable-new-dtags");
  EXPECT_THAT(linked_libraries(app), Not(Contains(indirect)));

  setenv("LD_LIBRARY_PATH", (sandbox_.path() / "lib").c_str(), 1);
  EXPECT_THAT(linked_libraries(app), Contains(indirect));
  unsetenv("LD_LIBRARY_PATH");
}

}  // namespace
}  // namespace causal::symbols
