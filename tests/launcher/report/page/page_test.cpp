#include "report/page/page.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "profile/source_hash.h"
#include "report/page/excerpts.h"
#include "support/sandbox.h"

namespace causal::page {
namespace {

bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

class PageTest : public ::testing::Test {
 protected:
  PageTest() {
    box_.write("viewer.html", R"(<body><script id="data" type="application/json">null</script></body>)");
    box_.write("project/src/app.cpp", "int inside;\n");
    box_.write("project/.env", "private\n");
    box_.write("project-two/other.cpp", "private\n");
  }

  std::string at(const std::string& name) const { return box_.path() / name; }

  static std::string place(const std::string& file, const std::string& hash) {
    return R"({"line":1,"file":")" + file + '"' + (hash.empty() ? "" : R"(,"file_hash":")" + hash + '"') + "}";
  }

  Page page_with(const std::string& report, const std::vector<std::string>& maps = {}, bool trusting = false) const {
    return make_page(at("viewer.html"),
                     {.reports = {report}, .sources = SourceFinder(at("project"), maps), .trusts_sources = trusting});
  }

  // With every file trusted, only its folder decides.
  Page page_of(const std::string& file, const std::vector<std::string>& maps = {}) const {
    return page_with(place(file, ""), maps, true);
  }

  const std::string hash_ = profile::hash_of_source("int inside;\r\n");
  testing::Sandbox box_;
};

TEST_F(PageTest, QuotesFilesInTheWorkingFolder) {
  EXPECT_TRUE(has(page_of(at("project/src/app.cpp")).html, "int inside;"));
  EXPECT_TRUE(has(page_of("src/app.cpp").html, "int inside;"));
}

TEST_F(PageTest, QuotesNothingOutsideTheWorkingFolderOrHiddenInIt) {
  box_.must("ln -s ../project-two/other.cpp project/link.cpp && ln -s ../project-two project/folder");
  for (const std::string& file : std::vector<std::string>{
           at("project-two/other.cpp"), "../project-two/other.cpp", at("project/../project-two/other.cpp"), "link.cpp",
           "folder/other.cpp", "absent/../link.cpp", "link.cpp\\u0000.h", ".env", at("project-two/absent.cpp")}) {
    const Page page = page_of(file);
    EXPECT_FALSE(has(page.html, "private")) << file;
    EXPECT_TRUE(has(page.html, R"("state":"outside")")) << file;
    EXPECT_EQ(page.left_out.size(), 1U) << file;
  }
}

TEST_F(PageTest, ReachesTheWholeCheckoutFromItsBuildFolder) {
  box_.must("mkdir project/build");
  EXPECT_FALSE(SourceFinder(at("project/build"), {}).find(at("project/src/app.cpp")));
  box_.must("mkdir project/.git");
  EXPECT_TRUE(SourceFinder(at("project/build"), {}).find(at("project/src/app.cpp")));
}

TEST_F(PageTest, TheRootFolderAllowsNothing) { EXPECT_FALSE(SourceFinder("/", {}).find(at("project/src/app.cpp"))); }

TEST_F(PageTest, ASourceMapFindsMovedFilesByWholeFolders) {
  EXPECT_TRUE(has(page_of("/old/app.cpp", {"/old/=src"}).html, "int inside;"));
  EXPECT_TRUE(has(page_of("/old/lib/app.cpp", {"/old=.", "/old/lib=src"}).html, "int inside;"));
  EXPECT_TRUE(has(page_of("app.cpp", {"=src"}).html, "int inside;"));
  EXPECT_TRUE(has(page_of("/old/other.cpp", {"/old=../project-two"}).html, "private"));
  EXPECT_FALSE(has(page_of("/older/app.cpp", {"/old=src"}).html, "int inside;"));
  EXPECT_FALSE(has(page_of("/old/../../project-two/other.cpp", {"/old=src"}).html, "private"));
}

TEST_F(PageTest, RefusesASourceMapThatCannotWork) {
  EXPECT_THROW(page_of("a.cpp", {"src"}), Error);
  EXPECT_THROW(page_of("a.cpp", {"/old=absent"}), Error);
}

TEST_F(PageTest, DoesNotReadPipesFoldersOrBinaries) {
  box_.must("mkfifo project/pipe.cpp && printf 'a\\0b' > project/binary.cpp");
  for (const char* file : {"pipe.cpp", "src", "binary.cpp", "absent.cpp"}) {
    EXPECT_TRUE(has(page_of(file).html, R"("state":"missing")")) << file;
  }
}

TEST_F(PageTest, QuotesAFileOnlyIfItHasTheHashThatTheRunKept) {
  EXPECT_TRUE(has(page_with(place("src/app.cpp", hash_)).html, "int inside;"));
  for (const bool trusting : {false, true}) {
    const Page changed = page_with(place("src/app.cpp", "0"), {}, trusting);
    EXPECT_FALSE(has(changed.html, "int inside;"));
    EXPECT_EQ(changed.changed.size(), 1U);
  }
  const Page unchecked = page_with(place("src/app.cpp", ""));
  EXPECT_FALSE(has(unchecked.html, "int inside;"));
  EXPECT_EQ(unchecked.unchecked.size(), 1U);
}

TEST_F(PageTest, AProfileGetsOneGuessAtAHash) {
  for (const char* other_name : {"src/app.cpp", "./src//app.cpp"}) {
    const std::string report = "[" + place("src/app.cpp", hash_) + "," + place(other_name, "0") + "]";
    EXPECT_FALSE(has(page_with(report).html, "int inside;")) << other_name;
  }
}

TEST_F(PageTest, TheBaselineNeitherSpoilsNorVouchesForASource) {
  const auto page = [&](const std::string& now, const std::string& before) {
    return page_with("[" + place("src/app.cpp", now) + R"(,{"before":)" + place("src/app.cpp", before) + "}]");
  };
  EXPECT_TRUE(has(page(hash_, "0").html, "int inside;"));
  EXPECT_FALSE(has(page("", hash_).html, "int inside;"));
}

TEST_F(PageTest, SourceTextCannotEndTheScriptOrBreakTheEncoding) {
  box_.write("project/src/app.cpp", "</script><!-- caf\xe9\n");
  EXPECT_TRUE(has(page_of("src/app.cpp").html, "\\u003c/script>\\u003c!-- caf\uFFFD"));
}

TEST_F(PageTest, RefusesAViewerWithNoPlaceForData) { EXPECT_THROW(make_page(at("project/.env"), {}), Error); }

TEST(Excerpts, JoinWhereTheyMeetAndStopAtTheEndsOfTheFile) {
  std::string source;
  for (int line = 1; line <= 60; ++line) source += std::to_string(line) + "\r\n";
  const auto found = excerpts(source, {2, 17, 58, SIZE_MAX});
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].lines.front(), "1");
  EXPECT_EQ(found[0].lines.back(), "24");
  EXPECT_EQ(found[1].first, 51U);
  EXPECT_EQ(found[1].lines.back(), "60");
}

TEST(Excerpts, CutLongLinesBetweenCharacters) {
  EXPECT_EQ(excerpts(std::string(399, 'a') + "éé", {1}).at(0).lines.at(0), std::string(399, 'a') + "…");
}

}  // namespace
}  // namespace causal::page
