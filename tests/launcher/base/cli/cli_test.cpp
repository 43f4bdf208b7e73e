#include <gtest/gtest.h>

#include "base/cli/parser.h"
#include "base/error.h"
#include "base/terminal/amounts.h"
#include "base/terminal/terminal.h"

namespace causal::cli {
namespace {

struct Parsed {
  std::string output;
  Words scopes, pairs, program;
};

Parsed parse(const Words& arguments) {
  Parsed parsed;
  const Command command{.name = "run",
                        .options = {{"-o,--output", "FILE", "", &parsed.output},
                                    {"-s", "PATTERN", "", &parsed.scopes},
                                    {"-L", "NAME VALUES", "", &parsed.pairs, {}, 2}},
                        .takes_program = true,
                        .execute = [&](const Words& program) {
                          parsed.program = program;
                          return 0;
                        }};
  dispatch({command}, arguments);
  return parsed;
}

TEST(Amounts, HaveThreeDigitsAndNoExponent) {
  EXPECT_EQ(terminal::bytes_text(512), "512 B");
  EXPECT_EQ(terminal::bytes_text(1000), "1000 B");
  EXPECT_EQ(terminal::bytes_text(-1536), "-1.50 KiB");
  EXPECT_EQ(terminal::bytes_text(1024 * 1024 - 1), "1.00 MiB");
  EXPECT_EQ(terminal::amount_text(2.5), "2.50");
  EXPECT_EQ(terminal::amount_text(9999), "10.0 k");
  EXPECT_EQ(terminal::amount_text(999'600), "1.00 M");
}

TEST(Parser, LeavesTheProgramsOwnWordsAlone) {
  for (const char* separator : {"---", "--"}) {
    const Parsed parsed = parse({"run", "-o", "a", separator, "./app", "-o", "b", "--", "--help"});
    EXPECT_EQ(parsed.output, "a");
    EXPECT_EQ(parsed.program, (Words{"./app", "-o", "b", "--", "--help"}));
  }
}

TEST(Parser, KeepsEveryUseOfARepeatableOption) {
  const Parsed parsed = parse({"run", "-s", "a%", "-L", "n", "1,2", "-s", "[b,c]", "-L", "m", "3"});
  EXPECT_EQ(parsed.scopes, (Words{"a%", "[b,c]"}));
  EXPECT_EQ(parsed.pairs, (Words{"n", "1,2", "m", "3"}));
}

TEST(Parser, RefusesUnknownWords) {
  EXPECT_THROW(parse({"run", "--nonsense"}), Error);
  EXPECT_THROW(parse({"run", "-s", "a", "./app"}), Error);
  EXPECT_THROW(parse({"walk"}), Error);
}

TEST(Terminal, ShowsEscapesAsText) {
  EXPECT_EQ(terminal::printable("caf\xc3\xa9 \033[2J\xff\xc2\x9b"), "caf\xc3\xa9 \\x1b[2J\\xff\\xc2\\x9b");
  // Cut short, overlong, a surrogate, and a paragraph separator.
  EXPECT_EQ(terminal::printable("\xe2\x82z\xc0\xaf\xed\xa0\x80\xe2\x80\xa9"),
            R"(\xe2\x82z\xc0\xaf\xed\xa0\x80\xe2\x80\xa9)");
}

TEST(Terminal, QuotesWordsForAShell) {
  EXPECT_EQ(terminal::shell_quoted("a/b.jsonl"), "a/b.jsonl");
  EXPECT_EQ(terminal::shell_quoted("it's $x"), "'it'\\''s $x'");
}

}  // namespace
}  // namespace causal::cli
