#include "page/page.h"

#include <gtest/gtest.h>

#include "cli/error.h"
#include "page/excerpts.h"
#include "page/http.h"
#include "page/output_file.h"
#include "profile/source_hash.h"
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

  Page page_of(const std::string& file, const std::vector<std::string>& maps = {}, const std::string& hash = "") const {
    const std::string more = hash.empty() ? "" : R"(,"file_hash":")" + hash + '"';
    const std::string report = R"({"targets":[{"line":1,"file":")" + file + '"' + more + "}]}";
    return make_page(at("viewer.html"), {"title", {report}, SourceFinder(at("project"), maps)});
  }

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

TEST_F(PageTest, SaysWhenAFileHasChangedSinceTheRun) {
  EXPECT_TRUE(page_of("src/app.cpp", {}, profile::hash_of_source("int inside;\r\n")).changed.empty());
  EXPECT_EQ(page_of("src/app.cpp", {}, profile::hash_of_source("int before;\n")).changed.size(), 1U);
}

TEST_F(PageTest, SourceTextCannotEndTheScriptOrBreakTheEncoding) {
  box_.write("project/src/app.cpp", "</script><!-- caf\xe9\n");
  EXPECT_TRUE(has(page_of("src/app.cpp").html, "\\u003c/script>\\u003c!-- caf\uFFFD"));
}

TEST_F(PageTest, RefusesAViewerWithNoPlaceForData) { EXPECT_THROW(make_page(at("project/.env"), {}), Error); }

TEST_F(PageTest, OutputNeverReplacesAProfile) {
  for (const char* profile : {"{\"type\":\"startup\"}\n", "{\"a\":1}\n{\"type\":\"startup\"}\n", "startup\ttime=1\n"}) {
    box_.write("profile", profile);
    for (const auto replaces : {Replaces::kOurPage, Replaces::kAnyPage, Replaces::kJsonDocument}) {
      EXPECT_THROW(write_output(at("profile"), "new", replaces), Error);
    }
    EXPECT_EQ(box_.read("profile"), profile);
  }
}

TEST_F(PageTest, OutputReplacesAnotherPageOnlyWhenItIsNamed) {
  EXPECT_THROW(write_output(at("viewer.html"), "new", Replaces::kOurPage), Error);
  write_output(at("viewer.html"), "new", Replaces::kAnyPage);
  EXPECT_EQ(box_.read("viewer.html"), "new");
}

TEST(Excerpts, JoinWhereTheyMeetAndStopAtTheEndsOfTheFile) {
  std::string source = "\xef\xbb\xbf";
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

std::string status(const std::string& line, const std::string& fields) {
  return respond(line + " HTTP/1.1\r\n" + fields + "\r\n\r\n", "page").substr(9, 3);
}

TEST(Http, ServesThePageAndNothingElse) {
  EXPECT_TRUE(respond("GET /?a HTTP/1.1\r\nhost:LOCALHOST:80\r\n\r\n", "page").ends_with("\r\n\r\npage"));
  EXPECT_TRUE(respond("HEAD / HTTP/1.1\r\nHost: [::1]\r\n\r\n", "page").ends_with("\r\n\r\n"));
  EXPECT_EQ(status("GET /profile.jsonl", "Host: 127.0.0.1"), "404");
  EXPECT_EQ(status("POST /", "Host: 127.0.0.1"), "405");
  EXPECT_EQ(status("GET", "Host: 127.0.0.1"), "400");
}

TEST(Http, RefusesOtherHostNames) {
  for (const char* fields : {"Host: example.test", "Host: localhost.example.test", "Host: 127.0.0.11",
                             "Host:", "X-Host: localhost", "Host: example.test\r\nHost: localhost"}) {
    EXPECT_EQ(status("GET /", fields), "403") << fields;
  }
}

TEST(Http, WaitsForAWholeHeaderButNotForAnEndlessOne) {
  EXPECT_FALSE(is_answerable("GET / HTTP/1.1\r\nHost: localhost\r\n"));
  const std::string endless = "GET / HTTP/1.1\r\nHost: localhost\r\nA: " + std::string(1 << 20, 'a');
  EXPECT_TRUE(is_answerable(endless));
  EXPECT_TRUE(respond(endless, "page").starts_with("HTTP/1.1 400"));
}

}  // namespace
}  // namespace causal::page
