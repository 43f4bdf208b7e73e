// The table that stands in for a newer glibc gives the same answers as that does.
#include "glibc/object_table.h"

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <sys/auxv.h>

#include <memory>

#include "support/sandbox.h"

namespace causal::glibc {
namespace {

const ObjectTable* closing_table = nullptr;
const void* closing_address = nullptr;

TEST(ObjectTable, FollowsObjectsAsTheyComeAndGo) {
  const auto table = std::make_unique<ObjectTable>();
  const auto expect_as_glibc = [&](const void* address) {
    const Object ours = table->find(address).value(), theirs = find_object(address).value();
    EXPECT_EQ(ours.map, theirs.map);
    EXPECT_EQ(ours.eh_frame_header, theirs.eh_frame_header);
    EXPECT_TRUE(ours.start <= address && address < ours.end);
  };
  table->add_loaded();
  expect_as_glibc(&closing_table);
  expect_as_glibc(dlsym(RTLD_DEFAULT, "fopen"));
  expect_as_glibc(reinterpret_cast<const void*>(getauxval(AT_SYSINFO_EHDR)));
  EXPECT_FALSE(table->find(table.get()));

  const testing::Sandbox box;
  box.must("echo 'void run(void) {}' | cc -xc -shared -fPIC - -o a.so");
  void* library = dlopen((box.path() / "a.so").c_str(), RTLD_NOW);
  closing_table = table.get();
  closing_address = dlsym(library, "run");
  table->add_loaded();
  expect_as_glibc(closing_address);
  const auto close_and_look = [](void* opened) {
    const int result = dlclose(opened);
    EXPECT_FALSE(closing_table->find(closing_address));
    EXPECT_TRUE(closing_table->find(&closing_table));
    return result;
  };
  EXPECT_EQ(table->close(close_and_look, library), 0);
  EXPECT_FALSE(table->find(closing_address));
}

}  // namespace
}  // namespace causal::glibc
