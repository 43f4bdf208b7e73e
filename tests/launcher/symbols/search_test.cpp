#include <gmock/gmock.h>

#include "sample_program.h"
#include "symbols/names.h"

namespace causal::symbols {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr const char* kSource = R"(volatile int sink;
namespace app { long table[4]; }
static inline __attribute__((always_inline)) void twice(int n) {
  sink = n;
}
template <typename T> __attribute__((noinline)) void store(T value) {
  sink = value;
}
__attribute__((cold, noinline)) void complain() { sink = 9; }
extern "C" void caller(int n) {
  twice(n);

  if (sink) { complain(); sink = 3; complain(); }
  twice(sink + 1);
  store(n);
  store<long>(n);
}
)";

class Search : public ::testing::TestWithParam<const char*> {};

TEST_P(Search, FindsEachCopyOfALineOrAFunctionOnce) {
  const SampleProgram sample;
  sample.write("src/lib.cpp", kSource);
  sample.must(std::string(GetParam()) + " -g -shared -fPIC src/lib.cpp -o app");
  Binary binary(sample.file("app"));
  const std::string path = sample.file("src/lib.cpp");

  for (const auto& [line, copies] : {std::pair{4, 2}, {7, 2}, {11, 1}, {13, 1}, {14, 1}}) {
    const LineSearch found = binary.find_line("lib.cpp", line);
    EXPECT_THAT(found.matches, ElementsAre(SourceLine{path, static_cast<std::uint32_t>(line)}));
    EXPECT_EQ(found.entries.size(), copies) << "line " << line;
    EXPECT_THAT(found.nearest, IsEmpty());
  }
  EXPECT_THAT(binary.find_line("src/lib.cpp", 12).nearest, ElementsAre(SourceLine{path, 11}, SourceLine{path, 13}));
  EXPECT_EQ(binary.find_line("./src/lib.cpp", 4).matches.size(), 1);
  EXPECT_EQ(binary.find_line(path, 4).matches.size(), 1);
  EXPECT_THAT(binary.find_line("rc/lib.cpp", 4).matches, IsEmpty());

  EXPECT_EQ(binary.find_function("twice").at(0).entries.size(), 2);
  EXPECT_EQ(binary.find_function("caller").at(0).entries.size(), 1);
  EXPECT_EQ(binary.find_function("store").size(), 2);
  EXPECT_EQ(binary.find_function("store<long>").size(), 1);
  EXPECT_THAT(binary.find_function("tore"), IsEmpty());

  const FileAddress table{std::stoull(sample.must("nm app | grep table"), nullptr, 16)};
  EXPECT_EQ(binary.variable_at(table), "app::table");
  EXPECT_EQ(binary.variable_at(advance(table, 12)), "app::table+12");
  EXPECT_EQ(binary.variable_at(FileAddress{1}), std::nullopt);
}

INSTANTIATE_TEST_SUITE_P(Compilers, Search, ::testing::Values("g++ -O0", "g++ -O2", "clang++ -O0", "clang++ -O2"));

TEST(Search, TheColdPartBelongsToItsFunction) {
  const SampleProgram sample;
  sample.write("lib.cpp", kSource);
  sample.must("g++ -O2 -freorder-blocks-and-partition -g -shared -fPIC lib.cpp -o app");
  Binary binary(sample.file("app"));
  const FileAddress cold{std::stoull(sample.must("nm app | grep caller.cold"), nullptr, 16)};
  const FileAddress entry = binary.find_function("caller").at(0).entries.at(0);
  EXPECT_NE(entry, cold);
  EXPECT_EQ(describe(binary.frames_at(cold)), "caller lib.cpp:13");
  EXPECT_EQ(binary.function_spans(entry).at(0).range.begin, cold);
}

TEST(Names, AreThoseThatPeopleWrite) {
  for (const auto& [symbol, name] : {
           std::pair{"parse", "parse"},
           {"parse.constprop.0.isra.0", "parse"},
           {"parse.part.0.cold", "parse"},
           {"main._omp_fn.1", "main"},
           {"main.omp_outlined", "main"},
           {"_ZN3app3runEi.omp_outlined_debug__.2", "app::run"},
           {"main.partition", "main.partition"},
           {"memcpy@@GLIBC_2.14", "memcpy"},
           {"_ZNK3app6Widget4workEi.cold", "app::Widget::work"},
           {"_ZN12_GLOBAL__N_14nameB5cxx11Ev", "name"},
           {"_Z3maxIiET_S0_S0_", "max<int>"},
           {"_ZN1AclEi", "A::operator()"},
           {"_ZNKSt8functionIFviEEclEi", "std::function<void (int)>::operator()"},
           {"_ZZNK1A3runEiENKUlPiE0_clES0_", "A::run::{lambda#2}"},
           {"_ZZ4mainENK3$_0clEv", "main::{lambda#1}"},
           {"_ZZ3runiE5cache", "run::cache"},
           {"_ZN3app4main28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE.llvm.42", "app::main::{{closure}}"},
           {"_ZN44_$LT$app..part..Item$u20$as$u20$app..Run$GT$3run17h0123456789abcdefE",
            "<app::part::Item as app::Run>::run"},
           {"_RNvNtCs1234_3app6parser5parse", "app::parser::parse"},
           {"_Znonsense", "_Znonsense"},
       }) {
    EXPECT_EQ(readable_name(symbol), name);
  }
}

TEST(Names, MatchByWholeTrailingComponents) {
  for (const char* query : {"push", "push()", "Queue::push", "app::Queue::push", "Queue<std::pair<int,int>>::push"}) {
    EXPECT_TRUE(NameQuery(query).matches("app::Queue<std::pair<int, int> >::push")) << query;
    EXPECT_TRUE(NameQuery(query).may_match("push")) << query;
  }
  for (const char* query : {"", "ush", "Queue", "ue::push", "Queue<long>::push", "pair"}) {
    EXPECT_FALSE(NameQuery(query).matches("app::Queue<std::pair<int, int> >::push")) << query;
  }
  EXPECT_TRUE(NameQuery("Item::run").matches("<app::Item<u8> as app::Run>::run"));
  EXPECT_TRUE(NameQuery("sum").matches("app::sum::<u8>"));
  EXPECT_TRUE(NameQuery("operator<<").matches("app::operator<< <int>"));
  EXPECT_FALSE(NameQuery("operator<").matches("app::operator<< <int>"));
}

}  // namespace
}  // namespace causal::symbols
