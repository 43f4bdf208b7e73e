// Names the code and the variables at a running process's addresses.
#pragma once

#include <compare>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "counters/address_spaces.h"
#include "symbols/binary.h"

namespace causal::counters {

// A place in the code that outlives its process, and is the same in every process that runs the file.
struct CodePoint {
  Mode mode = Mode::kUser;
  std::string file;          // Empty where the code is in no file.
  std::uint64_t offset = 0;  // Into the file; with no file, the address.

  auto operator<=>(const CodePoint&) const = default;
};

CodePoint code_point(const AddressSpaces& spaces, pid_t process, Mode mode, Address address);

struct Site {
  std::string location;  // "FILE:LINE"; or else "BINARY+0xADDRESS", or a bare address.
  std::string function;  // Empty if unknown.
  std::string binary;
  bool in_own_source = false;  // The location is a line of the user's code, not the system's.
};

struct Code {
  symbols::Binary* binary = nullptr;
  symbols::FileAddress address{};
};

class Locator {
 public:
  // Nothing if the file is gone or is not ELF.
  std::optional<Code> code_at(const CodePoint& point);

  // Inlined code of the system's, such as std::atomic, is given to the user's line that called it.
  Site site_at(const CodePoint& point);

  std::optional<std::string> variable_at(const AddressSpaces& spaces, pid_t process, Address address);

 private:
  std::string kernel_function(std::uint64_t address);

  std::map<std::string, std::unique_ptr<symbols::Binary>> binaries_;  // Null for one that would not open.
  std::optional<std::map<std::uint64_t, std::string>> kernel_symbols_;
};

}  // namespace causal::counters
