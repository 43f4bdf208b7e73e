// The packages, unpacked away from the checkout.
#include "end_to_end/profiled.h"

namespace causal::testing {
namespace {

TEST(Tarball, DoesTheMainJobWhereverItIsMovedAndServesBuildSystems) {
  const Profiled box;
  box.must("cpack --config $BUILD/CPackConfig.cmake -G TGZ -B . && tar xf causal-*.tar.gz && mv causal-*/ moved");
  box.write("project/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.16)
project(user C)
find_package(causal 0.1 REQUIRED)
find_package(coz-profiler REQUIRED)
add_executable(new app.c)
target_link_libraries(new causal::causal)
add_executable(old app.c)
target_link_libraries(old coz::coz)
add_custom_target(ask ALL COMMAND coz::profiler --version COMMAND causal::profiler --version)
)");
  box.write("project/app.c",
            "#include <coz.h>\n#include <stdlib.h>\nint main(void) { for (;;) { COZ_BEGIN_ID(\"r\", 1); for (int i = "
            "0; i < 9999; ++i) rand(); COZ_END_ID(\"r\", 1); } }");
  box.must(R"(set -e
      cmake -S project -B user -DCMAKE_PREFIX_PATH=$PWD/moved -DCMAKE_BUILD_TYPE=RelWithDebInfo -DCMAKE_C_FLAGS=-Werror
      cmake --build user
      cc -Werror -c project/app.c $(PKG_CONFIG_PATH=moved/lib/pkgconfig pkg-config --cflags causal)
      PATH=$PWD/moved/bin
      causal run --duration 1 --- user/old
      causal plot --no-browser -o page.html)");
  EXPECT_THAT(box.read("page.html"), HasSubstr("project/app.c:3"));
  EXPECT_EQ(box.run("grep -rlF -e $BUILD -e $SOURCE/cmake moved").out, "");
}

TEST(Deb, KeepsItsOwnPrefixAndLinksIntoTheSystem) {
  const Profiled box;
  box.must("cpack --config $BUILD/CPackConfig.cmake -G DEB -B . && dpkg-deb -x causal_*.deb root");
  EXPECT_EQ(box.must("find root/usr -type f"), "");
  EXPECT_EQ(box.must("for link in $(find root/usr -type l); do test -e root$(readlink $link) && basename $link; done | "
                     "LC_ALL=C sort | xargs"),
            "_causal cargo-causal causal causal causal causal causal.1 causal.pc coz-profiler\n");
  EXPECT_THAT(box.must("dpkg-deb -f causal_*.deb Depends"),
              ::testing::AllOf(HasSubstr("libdw1"), Not(HasSubstr("node"))));
  EXPECT_THAT(box.read("root/opt/causal/lib/pkgconfig/causal.pc"), HasSubstr("prefix=/opt/causal\n"));
}

TEST(Manuals, AreWellFormedAndComplete) {
  const Profiled box;
  const Outcome page = box.run("causal help --man | groff -man -Tascii -ww -P-cbou");
  EXPECT_EQ(page.err, "");
  EXPECT_THAT(page.out, ::testing::AllOf(HasSubstr("--fixed-line FILE:LINE"), HasSubstr("EXIT STATUS")));
  const std::string complete =
      R"(source <(causal help --bash); try() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _causal; echo "${COMPREPLY[*]}"; }; try )";
  EXPECT_EQ(box.must(complete + "causal sp"), "split-lock\n");
  EXPECT_EQ(box.must(complete + "causal run --fixed-l"), "--fixed-line\n");
  EXPECT_EQ(box.must(complete + "causal run --by f"), "function file\n");
  EXPECT_EQ(box.run("causal help --zsh | zsh -n").status, 0);
}

}  // namespace
}  // namespace causal::testing
