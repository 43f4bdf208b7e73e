// Which binaries and source files count as the user's own code.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "symbols/binary.h"

namespace causal::symbols {

// `%` stands for any run of characters. The pattern must match the whole text.
bool matches_pattern(std::string_view pattern, std::string_view text);

// The current folder, or "/" if it has been removed.
std::string current_folder();

// A pattern may also name a folder, or be relative: `src`, `./src/%.c` and `main.c` all work.
// With no patterns: every executable and library outside the system's folders, a system executable that has debug
// information, and all sources less the system's and the toolchain's (C, C++ and Rust standard libraries).
struct Scope {
  std::vector<std::string> binaries;  // MAIN is any process's executable.
  std::vector<std::string> sources;
  std::vector<std::string> excluded;      // Binaries or sources; these win over the others.
  std::string folder = current_folder();  // Where relative patterns and relative sources start.

  // False for a binary whose path alone rules it out, so that it need not be opened.
  bool may_include_binary(std::string_view path, bool is_executable) const;
  bool includes_binary(const Binary& binary, bool is_executable) const;
  bool includes_source(std::string_view path) const;

  // The innermost frame that has a line and is in scope, or null.
  const Frame* first_frame(const InlineChain& chain) const;
};

}  // namespace causal::symbols
