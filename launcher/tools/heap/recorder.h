// Runs a program with the heap library in it, and writes its snapshots.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/process/child.h"
#include "symbols/scope.h"
#include "tools/heap/recording.h"

namespace causal::heap {

struct Plan {
  std::vector<std::string> command;
  std::string output;
  std::int64_t sample_bytes = 0;        // 0 records every block.
  std::optional<Nanoseconds> interval;  // Without one, it lengthens as the run does.
  symbols::Scope scope;
};

struct Result {
  process::Exit exit;
  std::string file;  // Not the plan's output if the program failed at once, and an earlier recording was there.
  std::size_t processes = 0;
  std::int64_t peak_bytes = 0;  // The highest of any process.
  std::vector<std::string> notes;
};

// Throws Error.
Result record(const Plan& plan);

// Asks the run that is writing `file` for a snapshot of each of its processes, and waits until it is there.
void request_snapshot(const std::string& file, const std::string& name);

}  // namespace causal::heap
