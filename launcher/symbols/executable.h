// What can be known of a program before it is started.
#pragma once

#include <string>
#include <vector>

namespace causal::symbols {

struct Executable {
  enum class Kind { kDynamic, kStatic, kThirtyTwoBit, kOtherMachine, kScript, kUnknown };

  Kind kind = Kind::kUnknown;
  bool gains_privilege = false;        // Set-id to someone else, or file capabilities: the loader ignores preloads.
  bool uses_progress_points = false;   // It was built with a progress macro, ours or Coz's.
  bool loads_more_code = false;        // It calls dlopen, or starts other programs.
  std::vector<std::string> needed;     // DT_NEEDED, in order.
  std::vector<std::string> libraries;  // The paths that the loader would find for them, and for theirs in turn.
};

// Runs nothing. Throws Error for an ELF file that is corrupt or truncated.
Executable inspect_executable(const std::string& path);

}  // namespace causal::symbols
