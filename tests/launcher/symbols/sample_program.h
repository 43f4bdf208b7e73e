// A tiny program whose code holds marks, so that a test finds an address without asking the code under test.
#pragma once

#include <stdexcept>
#include <string>

#include "support/sandbox.h"
#include "symbols/binary.h"

namespace causal::symbols {

// The marks are text in the instruction stream, so the program is never run.
inline constexpr const char* kSampleHeader = R"(#define MARK(letter) asm volatile("nop\n.ascii \"<MARK-" #letter ">\"")
namespace app {
static inline __attribute__((always_inline)) void inner() {
  MARK(A);
}
struct Widget { int a, b, c; long d; void work(int); };
}
)";

inline constexpr const char* kSampleSource = R"(#include "inner.h"
namespace app {
__attribute__((noinline)) void Widget::work(int) {
  inner();
  asm volatile("nop");
}
}
int main(int argc, char**) {
  app::Widget().work(argc);
  auto lambda = [](int) __attribute__((noinline)) {
    MARK(B);
  };
  lambda(argc);
}
#define PAD asm volatile(".rept 64\nnop\n.endr");
#define PAD4 PAD PAD PAD PAD
#define PAD16 PAD4 PAD4 PAD4 PAD4
void never_called() { PAD16 PAD16 PAD16 PAD16 PAD16 PAD16 PAD16 PAD16 PAD16 PAD16 PAD16 PAD16 }
)";

class SampleProgram : public testing::Sandbox {
 public:
  SampleProgram() {
    write("inner.h", kSampleHeader);
    write("main.cpp", kSampleSource);
  }

  std::string file(const std::string& name) const { return path() / name; }
};

inline FileAddress mark(const Binary& binary, char letter) {
  const auto code = binary.bytes(binary.code_range());
  const std::size_t offset = std::string(code.begin(), code.end()).find(std::string("<MARK-") + letter + ">");
  if (offset == std::string::npos) throw std::runtime_error("the program lacks a mark");
  return advance(binary.code_range().begin, offset);
}

// As "function file:line < caller file:line", with the last component of each file.
inline std::string describe(const InlineChain& frames) {
  std::string text;
  for (const Frame& frame : frames) {
    text.append(text.empty() ? "" : " < ").append(frame.function);
    if (frame.line == 0) continue;
    text.append(" ").append(frame.file.substr(frame.file.rfind('/') + 1)).append(":" + std::to_string(frame.line));
  }
  return text;
}

inline std::string describe_mark(Binary& binary, char letter) {
  return describe(binary.frames_at(mark(binary, letter)));
}

inline constexpr const char* kFramesOfA = "app::inner inner.h:4 < app::Widget::work main.cpp:4";

}  // namespace causal::symbols
