#include <gmock/gmock.h>

#include <sstream>

#include "profile/reader.h"
#include "profile/writer.h"
#include "support/sandbox.h"

namespace causal::profile {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;

Stacks stacks_in(const std::string& text) {
  std::istringstream stream(text);
  Reader reader;
  reader.read(stream, "p");
  return std::move(reader).finish().runs.at(0).stacks;
}

// Each stack that has samples, as "outer;inner time/waited".
std::vector<std::string> listed(const Stacks& stacks) {
  std::vector<std::string> list;
  for (NodeId leaf = 1; leaf < stacks.nodes.size(); ++leaf) {
    const Node& node = stacks.nodes[leaf];
    if (node.time == 0ns) continue;
    std::string text = ' ' + std::to_string(node.time.count()) + '/' + std::to_string(node.waited.count());
    for (NodeId id = leaf; id != kNoCaller; id = stacks.nodes[id].caller)
      text.insert(0, stacks.frame_of(id).function + (id == leaf ? "" : ";"));
    list.push_back(text);
  }
  return list;
}

TEST(Stacks, AreWrittenAsTheyGrowAndReadBackWhole) {
  for (const Format format : {Format::kJsonLines, Format::kLegacy}) {
    const testing::Sandbox sandbox;
    Writer writer(sandbox.path() / "p", format);
    writer.write(Startup{1ns, {"./app"}});
    Stacks stacks;
    stacks.frames = {{Frame::Role::kProcess, "app"}, {Frame::Role::kInScope, "f\t\"", "/a.c", 7, "/app", true}};
    stacks.nodes = {{}, {kNoCaller, 0}, {1, 1, 30ns, 10ns}};
    writer.write(stacks);
    stacks.frames.push_back({Frame::Role::kOutOfScope, "write", "", 0, "/libc.so"});
    stacks.nodes[2].time += 5ns;
    stacks.nodes.push_back({2, 2, 8ns, 8ns});
    writer.write(stacks);

    const Stacks read = stacks_in(sandbox.read("p"));
    EXPECT_EQ(read.frames, stacks.frames);
    EXPECT_THAT(listed(read), ElementsAre("app;f\t\" 35/10", "app;f\t\";write 8/8"));
  }
}

TEST(Stacks, NodesThatLeadNowhereAndImpossibleTimesAreLeftOut) {
  const Stacks stacks = stacks_in(R"({"type":"startup","time":1,"version":1,"run":"r"}
{"type":"runtime","run":"r","frame":0,"function":"main","time":0}
{"type":"runtime","run":"r","nodes":[1,0,0, 2,2,0, 3,9,0, 4,1,9, 1,1,0, 5,1],"time":0}
{"type":"runtime","run":"r","stacks":[1,10,99, 1,-4,0, 0,7,0, 2,7,0, 3,7,0, 4,7,0, 5,7,0],"time":0}
)");
  EXPECT_THAT(listed(stacks), ElementsAre("main 10/10"));
}

}  // namespace
}  // namespace causal::profile
