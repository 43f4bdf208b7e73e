// The ELF files of a run, each opened once.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "symbols/scope.h"

namespace causal::experiments {

struct OpenBinary {
  std::string path;
  std::unique_ptr<symbols::Binary> binary;  // Null if it cannot be read.
  bool is_executable = false;
  bool in_scope = false;
};

class Binaries {
 public:
  explicit Binaries(const symbols::Scope& scope) : scope_(scope) {}

  // A file that has been rebuilt since it was last asked for is opened again.
  OpenBinary& open(const std::string& path, bool is_executable);

  // What could not be read since the last call.
  std::vector<std::string> take_warnings();

 private:
  const symbols::Scope& scope_;
  std::map<std::pair<std::string, std::uint64_t>, OpenBinary> files_;
  std::vector<std::string> warnings_;
};

}  // namespace causal::experiments
