// The files that --input and --output give to the commands.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/files/output_file.h"
#include "tools/bench/benchmark.h"

namespace causal::bench {

// A pipe can be read only once, so it is copied, and every run reads the copy.
class Inputs {
 public:
  // Reads each pipe to its end. Throws Error.
  explicit Inputs(const std::vector<Candidate>& candidates);

  // A path that gives all of `input` each time that it is opened.
  std::string replayable(const std::string& input) const;

 private:
  std::map<std::string, Descriptor> copies_;
};

// A command's output can look like anything, so the files that we wrote are known by an extended attribute.
class Outputs {
 public:
  // Throws Error if a command's output would replace a file that is not one of them.
  explicit Outputs(const std::vector<Candidate>& candidates);

  // Null if the job's output goes to no file.
  std::unique_ptr<OutputFile> open(const Job& job);

 private:
  FileKind kind() const;

  std::set<std::string> opened_;  // For a file system that has no such attributes.
};

}  // namespace causal::bench
