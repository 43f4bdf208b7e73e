// What can be known of a program before it is started.
#pragma once

#include <string>
#include <vector>

namespace causal::symbols {

struct Executable {
  // kLoader is ld.so, which starts the program that its arguments name. kPureGo is Go that uses no C library.
  enum class Kind { kDynamic, kStatic, kLoader, kPureGo, kThirtyTwoBit, kOtherMachine, kScript, kUnknown };

  Kind kind = Kind::kUnknown;
  bool gains_privilege = false;       // Set-id to someone else, or file capabilities: the loader ignores preloads.
  bool uses_progress_points = false;  // It was built with a progress macro, ours or Coz's.
  bool loads_more_code = false;       // It calls dlopen, or starts other programs.
  std::vector<std::string> needed;    // DT_NEEDED, in order.
};

// Runs nothing. Throws Error for an ELF file that is corrupt or truncated.
Executable inspect_executable(const std::string& path);

class ElfFile;
bool uses_progress_points(const ElfFile& file);

}  // namespace causal::symbols
