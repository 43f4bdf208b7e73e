// From a recording to the line that leaks.
#include "end_to_end/profiled.h"

namespace causal::testing {
namespace {

class Leak : public ::testing::Test {
 protected:
  void record(const std::string& source, const std::string& flags = "") const {
    box.write("app.cpp", "#include <causal_heap.h>\n#include <unistd.h>\n#include <cstdlib>\n#line 1\n" + source);
    box.must("c++ -O0 -g -I$BUILD/include app.cpp -o app " + flags + " && causal heap --interval 10 --- ./app");
  }

  Json site_with_most_at_exit(const std::string& flags = "") const {
    const Json report = box.report("-i causal.heap " + flags);
    for (const Json& snapshot : report["snapshots"]) {
      if (snapshot["kind"] == "exit") return snapshot.at("sites").at(0);
    }
    throw std::runtime_error("no snapshot at exit");
  }

  std::string text() const { return box.must("causal report -i causal.heap"); }

  Profiled box;
};

TEST_F(Leak, GrowthLeadsEvenIfItIsFreedAtTheEnd) {
  record(R"(void* kept[200];
int main() { for (void*& block : kept) block = malloc(100000), usleep(5000);
             for (void* block : kept) free(block), usleep(200); })");
  const std::string report = text();
  EXPECT_THAT(report, ::testing::ContainsRegex("== Steady growth: [^=]*==[^=]*app.cpp:2"));
  EXPECT_LT(report.find("Steady growth"), report.find("== peak"));
  EXPECT_LE(std::ranges::count(report, '\n'), 40);
}

TEST_F(Leak, ALevelHeapIsSaidNotToGrow) {
  record("int main() { void* block = malloc(1000000); for (int i = 0; i < 200; ++i) free(malloc(99)), usleep(5000); }");
  EXPECT_THAT(text(), HasSubstr("No site grows steadily."));
}

TEST_F(Leak, TheCallerOfAWrapperIsTheSite) {
  record(R"(void* xmalloc(size_t size) { return malloc(size); }
void load() { xmalloc(500000); }
int main() { free(xmalloc(10)); load(); })");
  EXPECT_THAT(site_with_most_at_exit()["location"], ::testing::EndsWith("app.cpp:2"));
}

TEST_F(Leak, TheInstancesOfATemplateAreToldApart) {
  record(R"(struct Cursor { char bytes[8]; }; struct Image { char bytes[4096]; };
template <class T> T* create() { return new T; }
int main() { delete create<Cursor>(); for (int i = 0; i < 200; ++i) create<Image>(); })");
  const Json site = site_with_most_at_exit();
  EXPECT_THAT(site["function"], HasSubstr("create<Image>"));
  EXPECT_EQ(site["live_bytes"], 200 * 4096);
}

TEST_F(Leak, ALibraryIsNamedAndCanBeBroughtIntoScopeAfterwards) {
  box.write("store.c", "#include <stdlib.h>\nvoid* open_store(void) { return malloc(500000); }\n");
  box.must("cc -g -shared -fPIC store.c -o libstore.so");
  box.write("app.c", "void* open_store(void);\nint main(void) { open_store(); }\n");
  box.must("cc -g app.c -o app -L. -lstore -Wl,-rpath,$PWD && causal heap -b MAIN --- ./app");
  EXPECT_THAT(text(), HasSubstr("app.c:2  main, through libstore.so"));
  EXPECT_THAT(site_with_most_at_exit("-b %libstore%")["location"], ::testing::EndsWith("store.c:2"));
}

TEST_F(Leak, ABlockThatTheAllocatorsOwnFunctionFreesIsNotLive) {
  record(R"(extern "C" void mi_free(void*);
void* kept;
int main() { mi_free(malloc(900000)); kept = malloc(200000); })",
         "-lmimalloc");
  EXPECT_EQ(site_with_most_at_exit()["live_bytes"], 200000);
}

TEST_F(Leak, NamedSnapshotsKeepTheirStacksInAReportThatIsThinned) {
  record(R"(void branch(int depth) {
  if (depth == 0) return (void)malloc(8);
  branch(depth - 1);
  branch(depth - 1); }
int main() { branch(15); for (int i = 0; i < 12; ++i) CAUSAL_HEAP_SNAPSHOT("step"); })");
  const std::string rows = box.must(R"(causal report --json -i causal.heap | python3 -c '
import json, sys
print(sum(len(one["stacks"] or []) >= 2**15 for one in json.load(sys.stdin)["snapshots"] if one["name"] == "step"))')");
  EXPECT_EQ(rows, "12\n");
}

TEST_F(Leak, LimitsFailOnlyAboveThemAndSpareTheRuntimesOwnBlocks) {
  record("#include <iostream>\nint main() { free(malloc(2000000)); std::cout << 1; }");
  const auto status = [&](const std::string& flags) { return box.run("causal report -i causal.heap " + flags).status; };
  EXPECT_EQ(status("--fail-if-peak-above 3MB --fail-if-leaked-above 0"), 0);
  EXPECT_EQ(status("--fail-if-peak-above 1MB"), 3);
  EXPECT_EQ(box.run("causal heap --fail-if-peak-above 1MB --- ./app").status, 3);
}

}  // namespace
}  // namespace causal::testing
