// What libcoz.so brings into a program, and what coz.h asks of a compiler.
#include <gtest/gtest.h>

#include "support/sandbox.h"

namespace causal::testing {
namespace {

TEST(Runtime, NeedsOnlyLibc) {
  EXPECT_EQ(Sandbox().must("objdump -p $BUILD/lib/libcoz.so | awk '/NEEDED/ { print $2 }'"), "libc.so.6\n");
  EXPECT_EQ(Sandbox().must("objdump -p $BUILD/lib/libcausal-mpi.so | awk '/NEEDED/ { print $2 }'"), "libc.so.6\n");
}

// dl_iterate_phdr is for glibc before 2.35, and only while libraries are loaded or unloaded.
TEST(Runtime, ImportsNothingThatAllocatesLocksOrPrints) {
  EXPECT_EQ(Sandbox().must(
                "nm -D --undefined-only $BUILD/lib/libcoz.so | awk '$1 == \"U\" { sub(/@.*/, \"\", $2); print $2 }' | "
                "grep -v '^__stack_chk' | LC_ALL=C sort | xargs"),
            "_IO_2_1_stdin_ _IO_2_1_stdout_ __errno_location __register_atfork dl_iterate_phdr dlsym dlvsym getauxval "
            "getenv getpagesize getpid getrlimit pthread_key_create pthread_self pthread_setspecific\n");
}

TEST(Runtime, ExportsOnlyTheInterfaceAndWrappersOfLibc) {
  const Sandbox box;
  box.must(R"(names() { nm -D --defined-only "$1" | awk '{ sub(/@.*/, "", $3); print $3 }' | LC_ALL=C sort -u; }
              names $BUILD/lib/libcoz.so > ours; names $(cc -print-file-name=libc.so.6) > libc)");
  EXPECT_EQ(box.must("LC_ALL=C comm -23 ours libc | grep -v '^GLIBC_\\|^pidfd_spawn' | xargs"),
            "__asan_default_options __gmon_start__ "
            "_causal_call_mpi _causal_get_point _causal_job_card _causal_visit _coz_add_delays _coz_get_counter "
            "_coz_post_block _coz_pre_block\n");
  EXPECT_EQ(box.run("grep -Ex 'malloc|free|memcpy|memset|strlen|vfork|dlopen' ours").out, "");
}

TEST(Runtime, DoesNothingOutsideARun) {
  EXPECT_EQ(Sandbox().must("LD_PRELOAD=$BUILD/lib/libcoz.so CAUSAL_SESSION=1:2:3 sh -c 'echo a | sort --parallel=2'"),
            "a\n");
}

TEST(Header, CompilesWithoutWarningsAndIsSafeInAnUnbracedIf) {
  const Sandbox box;
  box.write("a.c", R"(#include <coz.h>
int main(int argc, char** argv) {
  if (argc > 5) COZ_PROGRESS; else return 7;
  if (argc > 6) COZ_BEGIN("a"); else COZ_END("a");
  COZ_PROGRESS_NAMED(argv[0]);
  COZ_BEGIN_ID("b", argv); COZ_END_ID("b", argc);
  COZ_PRE_BLOCK; COZ_POST_BLOCK(argc); COZ_CATCH_UP;
  return 0;
}
)");
  for (const std::string compiler : {"gcc -std=c89", "gcc -std=c17", "clang -std=c99", "g++ -xc++ -std=c++98",
                                     "g++ -xc++ -std=c++20", "clang++ -xc++ -std=c++11"}) {
    box.must(compiler + " -O2 -Wall -Wextra -Wshadow -pedantic -Werror -I$BUILD/include a.c -o a");
    EXPECT_EQ(box.run("./a").status, 7) << compiler;
    EXPECT_EQ(box.run("./a 1 2 3 4 5 6").status, 0) << compiler;
  }
}

}  // namespace
}  // namespace causal::testing
