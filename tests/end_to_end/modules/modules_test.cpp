// Libraries that come and go, and what is said of time that has no line.
#include <fmt/format.h>

#include "end_to_end/profiled.h"

namespace causal::testing {
namespace {

class Modules : public ::testing::Test {
 protected:
  // Its function `run` spends its time on line 2 of NAME.c.
  void build_library(const std::string& name, const std::string& flags = "") const {
    box.write(name + ".c", "void run(void) {\n  for (volatile int i = 0; i < 1000000;) i = i + 1;\n}\n");
    box.must(fmt::format("cc -O2 -g -shared -fPIC {0}.c -o {0}.so {1}", name, flags));
  }

  void build_host(const std::string& body, const std::string& flags = "") const {
    box.build(R"(#include <dlfcn.h>
                 void use(void* library) {
                   void (*run)(void) = dlsym(library, "run");
                   for (const double end = cpu_seconds() + 0.2; cpu_seconds() < end;) { run(); COZ_PROGRESS; }
                 }
                 int main(void) { )" +
                  body + " }",
              flags);
  }

  double share_of(const std::string& line) const {
    const Json report = box.report();
    double share = 0;
    for (const Json& place : report["samples"]) {
      if (place["location"].get<std::string>().ends_with('/' + line)) share += place["share"].get<double>();
    }
    return share;
  }

  std::string records_with(const std::string& field) const {
    return box.run(fmt::format(R"(grep '"{}":' profile.jsonl)", field)).out;
  }

  Profiled box;
};

TEST_F(Modules, ALibraryThatIsOverwrittenAndReopenedIsAnother) {
  build_host(R"(for (int i = 0; i < 2; ++i) {
                  EXPECT(system(i ? "cp second.so module.so" : "cp first.so module.so") == 0);
                  void* library = dlopen("./module.so", RTLD_NOW);
                  use(library);
                  dlclose(library);
                })");
  for (const std::string flags : {"-Wl,--build-id", "-Wl,--build-id=none", "-nostartfiles"}) {
    build_library("first", flags);
    build_library("second", flags);
    box.must("rm -f profile.jsonl; causal run --- ./app");
    EXPECT_GT(share_of("first.c:2"), 0.2) << flags;
    EXPECT_GT(share_of("second.c:2"), 0.2) << flags;
  }
}

TEST_F(Modules, HeapTellsBuildsApartAndSeesPastDeepBinding) {
  for (const char* name : {"first", "second"}) {
    box.write(std::string(name) + ".c",
              "#include <stdlib.h>\nvoid* volatile kept;\nvoid run(void) { if (!kept) kept = malloc(99999); }\n");
    box.must(fmt::format("cc -O2 -g -shared -fPIC {0}.c -o {0}.so", name));
  }
  build_host(R"(for (int i = 0; i < 2; ++i) {
                  EXPECT(rename(i ? "second.so" : "first.so", "module.so") == 0);
                  void* library = dlopen("./module.so", RTLD_NOW | RTLD_DEEPBIND);
                  use(library);
                  dlclose(library);
                }
                unlink("module.so");)");
  box.must("causal heap --- ./app");
  EXPECT_THAT(box.must("causal report -i causal.heap"),
              ::testing::AllOf(HasSubstr("first.c:3"), HasSubstr("second.c:3")));
}

TEST_F(Modules, EachBinaryInScopeIsRecordedWithItsBuildId) {
  build_library("plugin", "-Wl,--build-id=0x0123456789abcdef");
  build_host(R"(use(dlopen("./plugin.so", RTLD_NOW));)", "-Wl,--build-id=0xfedcba98");
  box.must("causal run --- ./app");
  EXPECT_THAT(records_with("build_id"), ::testing::AllOf(HasSubstr("\"0123456789abcdef\""), HasSubstr("\"fedcba98\""),
                                                         Not(HasSubstr("libc.so"))));
}

TEST_F(Modules, ScopeMayNameALibraryThatAnotherLibraryOpensLater) {
  box.must("mkdir plugins");
  build_library("plugins/late");
  box.write("opener.c",
            "#include <dlfcn.h>\nvoid* run; void step(void) { if (!run) run = dlsym(dlopen(\"late.so\", RTLD_NOW), "
            "\"run\"); ((void (*)(void))run)(); }");
  box.must("cc -shared -fPIC opener.c -o libopener.so -Wl,--enable-new-dtags,-rpath,'$ORIGIN/plugins'");
  box.build("void step(void); int main(void) { while (cpu_seconds() < 0.2) step(); }",
            "-L. -lopener -Wl,-rpath,'$ORIGIN'");
  box.must("causal run -b late.so --- ./app");
  EXPECT_GT(share_of("late.c:2"), 0.8);
}

TEST_F(Modules, APlaceInALinkedLibraryIsCheckedBeforeTheStart) {
  build_library("libwork");
  box.build("void run(void); int main(void) { while (cpu_seconds() < 0.2) { run(); COZ_PROGRESS; } }",
            "-L. -lwork -Wl,-rpath,'$ORIGIN'");
  EXPECT_THAT(box.run("causal run --fixed-line libwork.c:90 --- ./app").err,
              HasSubstr("there is no code at libwork.c:90"));
  box.must("causal run --fixed-line libwork.c:2 --- ./app");
  EXPECT_GT(share_of("libwork.c:2"), 0.8);
}

TEST_F(Modules, TimeWithNoLineIsListedByProcessBinaryAndFunction) {
  build_library("bare", "-g0");
  build_host(R"(use(dlopen("./bare.so", RTLD_NOW));)", "-g0");
  box.must("causal run --- sh -c './app; head -c 100000000 /dev/zero | sha256sum'");
  const std::string listed = records_with("reason");
  EXPECT_THAT(listed, ::testing::ContainsRegex(R"(debug[^}]*"app"[^}]*/bare.so"[^}]*"run")"));
  EXPECT_THAT(listed, ::testing::ContainsRegex(R"(scope[^}]*"sha256sum")"));
}

// Each line of output is a fact about symbol look-up that the profiler must not change.
TEST_F(Modules, ADeeplyBoundLibraryReachesWhatItWouldAlone) {
  box.write("rival.c", "#include <stdio.h>\nint usleep(unsigned time) { return puts(\"its dependency's usleep\"); }");
  box.write("deep.c", R"(#include <stdio.h>
                         #include <unistd.h>
                         int missing(void);
                         void never(void) { missing(); }
                         void run(void) { usleep(1); sleep(0); write(1, "written\n", 8); })");
  box.build(R"(#include <dlfcn.h>
               unsigned sleep(unsigned time) { return puts("the host's sleep"); }
               int main(void) { ((void (*)(void))dlsym(dlopen("./deep.so", RTLD_LAZY | (getenv("DEEP") ? RTLD_DEEPBIND : 0)), "run"))(); })",
            "-rdynamic");
  box.must(
      "cc -shared -fPIC rival.c -o librival.so && cc -w -shared -fPIC deep.c -o deep.so -L. -lrival "
      "-Wl,-z,lazy,-rpath,'$ORIGIN'");
  for (const auto& [setting, output] :
       {std::pair{"DEEP=1", "written\nits dependency's usleep\n"}, {"", "written\nthe host's sleep\n"}}) {
    EXPECT_EQ(box.must(fmt::format("{} ./app", setting)), output);
    EXPECT_EQ(box.must(fmt::format("{} causal run --- ./app", setting)), output);
  }
}

TEST_F(Modules, AProgramOutlivesAKilledOrStoppedLauncher) {
  build_library("plugin");
  box.build(R"(#include <dlfcn.h>
               int main(int count, char** words) {
                 const int launcher = getppid();
                 kill(launcher, atoi(words[1]));
                 usleep(20000);
                 puts(dlopen("./plugin.so", RTLD_NOW) ? "opened" : "failed");
                 kill(launcher, SIGCONT);
               })");
  for (const int signal : {SIGKILL, SIGSTOP})
    EXPECT_EQ(box.run(fmt::format("causal run --- ./app {} | cat", signal)).out, "opened\n");
}

}  // namespace
}  // namespace causal::testing
