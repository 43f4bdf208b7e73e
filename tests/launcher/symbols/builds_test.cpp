#include <gmock/gmock.h>

#include "sample_program.h"
#include "symbols/scope.h"

namespace causal::symbols {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

struct Build {
  const char* name;
  std::string command;
};

void PrintTo(const Build& build, std::ostream* out) { *out << build.name; }

std::string gcc(const std::string& flags) { return "g++ -O2 -g main.cpp -o app " + flags; }
std::string clang(const std::string& flags) { return "clang++ -O2 -g main.cpp -o app " + flags; }

const std::string kCollect = " -ffunction-sections -Wl,--gc-sections";
const std::string kSeparate = " && objcopy --only-keep-debug app app.debug && strip app";
const std::string kLink = kSeparate + " && objcopy --add-gnu-debuglink=app.debug app";

const std::vector<Build> kBuilds{
    {"Gcc", gcc("")},
    {"GccUnoptimised", gcc("-O0")},
    {"Clang", clang("")},
    {"ClangUnoptimised", clang("-O0")},
    {"NotPie", gcc("-no-pie")},
    {"SharedLibrary", gcc("-shared -fPIC")},
    {"LdDiscarding", gcc("-fuse-ld=bfd" + kCollect)},
    {"LdDiscardingInDwarf4", gcc("-gdwarf-4 -fuse-ld=bfd" + kCollect)},
    {"GoldDiscarding", gcc("-fuse-ld=gold" + kCollect)},
    {"LldDiscarding", clang("-fuse-ld=lld" + kCollect)},
    {"MoldDiscarding", gcc("-fuse-ld=mold" + kCollect)},
    {"GccLto", gcc("-flto")},
    {"ClangThinLto", clang("-flto=thin -fuse-ld=lld")},
    {"Dwarf2", gcc("-gdwarf-2")},
    {"Dwarf3", gcc("-gdwarf-3")},
    {"ClangDwarf4", clang("-gdwarf-4")},
    {"Dwarf64", clang("-gdwarf64 -fuse-ld=lld")},
    {"TypeUnits", gcc("-fdebug-types-section")},
    {"Zlib", gcc("-gz")},
    {"OldZlib", gcc("&& objcopy --compress-debug-sections=zlib-gnu app")},
    {"Zstd", gcc("&& objcopy --compress-debug-sections=zstd app")},
    {"GccSplit", gcc("-gsplit-dwarf")},
    {"GccSplitDwarf4", gcc("-gsplit-dwarf -gdwarf-4")},
    {"ClangSplit", "clang++ -O2 -g -gsplit-dwarf -ffunction-sections -c main.cpp && clang++ main.o -o app"},
    {"Dwz", gcc("&& cp app twin && dwz -m shared.debug app twin")},
    {"DwzOfStringsAlone", gcc("-gdwarf-4 && echo 'int main(int argc, char**) { return argc; }' > other.cpp && "
                              "g++ -O2 -g1 -gdwarf-4 other.cpp -o other && dwz -m shared.debug app other")},
    {"Debuglink", gcc(kLink)},
    {"DebuglinkByChecksum", gcc("-Wl,--build-id=none" + kLink + " && mkdir .debug && mv app.debug .debug")},
    {"BuildId", gcc("-Wl,--build-id=0xabcdef01" + kSeparate +
                    " && mkdir -p .build-id/ab && mv app.debug .build-id/ab/cdef01.debug")},
    {"ClangAfterGcc", "echo 'int f() { return 1; }' > f.c && gcc -g -c f.c && " + clang("f.o")},
    {"Arm64", clang("--target=aarch64-linux-gnu -fuse-ld=lld -nostdlib -shared -fPIC")},
};

class EveryBuild : public ::testing::TestWithParam<Build> {};

TEST_P(EveryBuild, IsUnderstood) {
  const SampleProgram sample;
  sample.must(GetParam().command);
  Binary binary(sample.file("app"));
  ASSERT_TRUE(binary.has_debug_info());
  ASSERT_EQ(describe_mark(binary, 'A'), kFramesOfA);
  EXPECT_EQ(describe_mark(binary, 'B'), "main::{lambda:10} main.cpp:11");

  const FileAddress address = mark(binary, 'A');
  const InlineChain frames = binary.frames_at(address);
  EXPECT_EQ(frames[0].file, sample.file("inner.h"));
  EXPECT_EQ(frames[0].function_file, sample.file("inner.h"));
  EXPECT_EQ(frames[0].function_line, 3);
  EXPECT_EQ(frames[1].function_file, sample.file("main.cpp"));
  EXPECT_THAT(binary.source_files(), Contains(sample.file("inner.h")));

  const AddressRange function = binary.function_range(address).value();
  FileAddress next = function.begin;
  for (const CodeSpan& span : binary.function_spans(address)) {
    EXPECT_EQ(span.range.begin, next);
    EXPECT_EQ(describe(span.frames), describe(binary.frames_at(next)));
    next = span.range.end;
  }
  EXPECT_EQ(next, function.end);

  const LineSearch call = binary.find_line("main.cpp", 4);
  EXPECT_THAT(call.matches, ElementsAre(SourceLine{sample.file("main.cpp"), 4}));
  ASSERT_EQ(call.entries.size(), 1);
  EXPECT_TRUE(function.contains(call.entries[0]));
  const auto matches = binary.find_function("Widget::work");
  ASSERT_EQ(matches.size(), 1);
  EXPECT_THAT(matches[0].entries, ElementsAre(function.begin));
  EXPECT_THAT(binary.take_warnings(), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Builds, EveryBuild, ::testing::ValuesIn(kBuilds));

TEST(Builds, ADiscardedFunctionHasNoCode) {
  const SampleProgram sample;
  sample.must(gcc(kCollect));
  Binary binary(sample.file("app"));
  EXPECT_THAT(binary.find_line("main.cpp", 18).matches, IsEmpty());
  EXPECT_THAT(binary.find_function("never_called"), IsEmpty());
  EXPECT_EQ(describe(binary.frames_at(binary.find_function("_start").at(0).entries.at(0))), "_start");
}

TEST(Builds, APackageOfSplitUnitsKeepsLinesAndSaysWhatIsLost) {
  const SampleProgram sample;
  sample.must("g++ -O2 -g -gdwarf-4 -gsplit-dwarf -c main.cpp && g++ main.o -o app && dwp -e app && rm main.dwo");
  Binary binary(sample.file("app"));
  const std::string frames = describe_mark(binary, 'A');
  if (frames == kFramesOfA) GTEST_SKIP() << "this libdw reads packages";
  EXPECT_EQ(frames, "app::Widget::work inner.h:4");
  EXPECT_EQ(binary.find_line("inner.h", 4).entries.size(), 1);
  EXPECT_THAT(binary.take_warnings(), ElementsAre(HasSubstr("app.dwp: lines still work")));
  EXPECT_THAT(binary.take_warnings(), IsEmpty());
}

TEST(Builds, AMissingSplitUnitIsNamed) {
  const SampleProgram sample;
  sample.must("g++ -O2 -g -gsplit-dwarf -c main.cpp && g++ main.o -o app && rm main.dwo");
  Binary binary(sample.file("app"));
  EXPECT_EQ(describe_mark(binary, 'A'), "app::Widget::work inner.h:4");
  EXPECT_THAT(binary.take_warnings(), ElementsAre(HasSubstr("needs main.dwo")));
}

TEST(Builds, AMissingDwzFileIsNamed) {
  const SampleProgram sample;
  sample.must(gcc("&& cp app twin && dwz -m shared.debug app twin && rm shared.debug"));
  Binary binary(sample.file("app"));
  EXPECT_THAT(describe_mark(binary, 'A'), HasSubstr("inner.h:4 < app::Widget::work main.cpp:4"));
  EXPECT_THAT(binary.take_warnings(), ElementsAre(HasSubstr("shared.debug")));
}

TEST(Builds, AStaleDebugFileIsIgnored) {
  for (const std::string flags : {"", "-Wl,--build-id=none"}) {
    const SampleProgram sample;
    sample.must(gcc(flags + kLink + " && g++ -g main.cpp -o app.debug"));
    Binary binary(sample.file("app"));
    EXPECT_FALSE(binary.has_debug_info());
    EXPECT_THAT(binary.take_warnings(), ElementsAre(HasSubstr("app.debug is from another build")));
  }
}

TEST(Builds, PathsMayHaveSpacesAndAccents) {
  const SampleProgram sample;
  sample.must(
      "mkdir -p 'my café/out' && mv main.cpp inner.h 'my café' && cd 'my café/out' && g++ -g ../main.cpp -o 'é b'");
  Binary binary(sample.file("my café/out/é b"));
  EXPECT_EQ(binary.frames_at(mark(binary, 'A')).at(0).file, sample.file("my café/inner.h"));
  EXPECT_EQ(binary.find_line("my café/main.cpp", 4).matches.size(), 1);
}

TEST(Builds, RemappedPathsAreStillTheUsersOwn) {
  const SampleProgram sample;
  for (const auto& [prefix, expected] : {std::pair{".", "inner.h"}, {"/usr/src/app", "/usr/src/app/inner.h"}}) {
    for (const std::string version : {"4", "5"}) {
      sample.must(gcc("-gdwarf-" + version + " -fdebug-prefix-map=$PWD=" + prefix));
      Binary binary(sample.file("app"));
      const InlineChain frames = binary.frames_at(mark(binary, 'A'));
      EXPECT_EQ(frames.at(0).file, expected);
      EXPECT_EQ(Scope().first_frame(frames), &frames[0]);
    }
  }
  sample.must(gcc("-fdebug-prefix-map=$PWD=."));
  EXPECT_EQ(Binary(sample.file("app")).find_line(sample.file("main.cpp"), 4).matches.size(), 1);
}

TEST(Builds, CodeOfLineZeroGoesToTheLineBeforeIt) {
  const SampleProgram sample;
  sample.write("zero.s", R"(.file 1 "zero.c"
.type f, %function
f:
.loc 1 7
nop
.loc 1 0
nop
.ascii "<MARK-A>"
.loc 1 9
nop
.size f, .-f
.section .debug_abbrev
.byte 1, 0x11, 0, 0x10, 0x17, 0x11, 1, 0x12, 6, 0, 0, 0
.section .debug_info
.long 2f - 1f
1: .short 4
.long 0
.byte 8, 1
.long 0
.quad f
.long 64
2:
)");
  sample.must("clang -gdwarf-4 -shared -nostdlib zero.s -o app");
  Binary binary(sample.file("app"));
  EXPECT_EQ(describe_mark(binary, 'A'), "f zero.c:7");
}

TEST(Builds, TheStandardLibraryIsChargedToTheUsersLine) {
  const SampleProgram sample;
  sample.write("sum.cpp",
               "#include <bits/stl_algobase.h>\nint f(int* a, int n) {\n  std::fill(a, a + n, n);\n  return 1;\n}\n");
  for (const std::string compiler : {"g++", "clang++"}) {
    sample.must(compiler + " -O2 -g -shared sum.cpp -o app");
    Binary binary(sample.file("app"));
    int inlined = 0;
    for (const CodeSpan& span : binary.function_spans(binary.find_function("f").at(0).entries.at(0))) {
      if (span.frames.size() == 1) continue;
      ++inlined;
      EXPECT_EQ(describe({*Scope().first_frame(span.frames)}), "f sum.cpp:3");
    }
    EXPECT_GT(inlined, 0);
  }
}

TEST(Builds, RustIsUnderstoodInBothManglings) {
  const SampleProgram sample;
  sample.write("app.rs", R"(pub struct Counter(pub u64);
impl Counter {
    #[inline(never)]
    pub fn add(&mut self, values: &[u64]) {
        self.0 += values.iter().copied().max().unwrap_or(1);
    }
}
#[no_mangle]
pub fn entry(counter: &mut Counter, values: &[u64]) { counter.add(values) }
)");
  for (const std::string flags : {"", "-C symbol-mangling-version=v0"}) {
    sample.must("rustc -O -g --crate-type=cdylib app.rs -o app " + flags);
    Binary binary(sample.file("app"));
    const FunctionMatch match = binary.find_function("Counter::add").at(0);
    EXPECT_THAT(match.name, ::testing::AnyOf("app::Counter::add", "<app::Counter>::add"));
    int inlined = 0;
    for (const CodeSpan& span : binary.function_spans(match.entries.at(0))) {
      if (span.frames.size() == 1) continue;
      ++inlined;
      EXPECT_EQ(describe({*Scope().first_frame(span.frames)}), match.name + " app.rs:5");
    }
    EXPECT_GT(inlined, 0);
  }
}

TEST(Builds, AParallelRegionIsNamedForItsFunctionOrItsLine) {
  const SampleProgram sample;
  sample.write("omp.cpp",
               "#include \"inner.h\"\nnamespace app { void run(int) {\n#pragma omp parallel\nMARK(C);\n} }\n");
  sample.must(
      "g++ -O2 -g -fopenmp -shared -fPIC omp.cpp -o gcc && clang++ -O2 -g -fopenmp -fPIC -c omp.cpp && g++ -shared "
      "omp.o -o clang");
  Binary by_gcc(sample.file("gcc"));
  Binary by_clang(sample.file("clang"));
  EXPECT_EQ(describe_mark(by_gcc, 'C'), "app::run omp.cpp:4");
  EXPECT_EQ(by_gcc.find_function("run").at(0).entries.size(), 1);
  EXPECT_EQ(by_clang.frames_at(mark(by_clang, 'C')).back().function, "{parallel:3}");
}

TEST(Builds, AskingAboutPaddingDoesNotHideTheFunctionBeforeIt) {
  const SampleProgram sample;
  sample.must(gcc("-falign-functions=256"));
  Binary binary(sample.file("app"));
  const FileAddress end = binary.function_range(mark(binary, 'A')).value().end;
  binary.frames_at(end);
  EXPECT_EQ(binary.frames_at(advance(end, -1)).back().function, "app::Widget::work");
}

TEST(Builds, WithoutDebugInformationSymbolsNameTheFunction) {
  const SampleProgram sample;
  sample.must(gcc("-g0"));
  Binary binary(sample.file("app"));
  EXPECT_FALSE(binary.has_debug_info());
  EXPECT_EQ(describe_mark(binary, 'A'), "app::Widget::work");
  EXPECT_EQ(describe_mark(binary, 'B'), "main::{lambda#1}");
  EXPECT_EQ(binary.function_spans(mark(binary, 'A')).at(0).range, binary.function_range(mark(binary, 'A')));
  EXPECT_EQ(binary.find_function("work").size(), 1);
}

TEST(Builds, ReadingSymbolsOnlyLeavesTheDebugFileAloneAndStillFindsBounds) {
  const SampleProgram sample;
  sample.must(gcc(kLink));
  Binary full(sample.file("app"));
  Binary stripped(sample.file("app"), Reading::kSymbolsOnly);
  const FileAddress address = mark(full, 'A');
  EXPECT_FALSE(stripped.has_debug_info());
  EXPECT_THAT(stripped.frames_at(address), IsEmpty());
  EXPECT_EQ(stripped.function_range(address), full.function_range(address).value());
  EXPECT_EQ(stripped.function_range(FileAddress{1}), std::nullopt);
}

TEST(Builds, OffsetsBecomeAddressesEvenWhereSegmentsShareAPage) {
  const SampleProgram sample;
  sample.must(clang("-fuse-ld=lld -no-pie"));
  const Binary binary(sample.file("app"));
  const std::size_t offset = sample.read("app").find("<MARK-A>");
  const std::size_t into_page = offset % sysconf(_SC_PAGESIZE);
  EXPECT_EQ(binary.address_of_offset(offset), mark(binary, 'A'));
  EXPECT_EQ(advance(binary.address_of_offset(offset - into_page).value(), into_page), mark(binary, 'A'));
  EXPECT_EQ(binary.address_of_offset(1 << 30), std::nullopt);
}

}  // namespace
}  // namespace causal::symbols
