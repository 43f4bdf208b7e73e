// The ELF files of a run, each opened once.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "symbols/module_file.h"
#include "symbols/scope.h"

namespace causal::run {

struct OpenBinary : symbols::ModuleFile {
  std::unique_ptr<symbols::Binary> binary;  // Null if it cannot be read.
  bool in_scope = false;

  bool is_readable() const { return binary != nullptr && !elf->is_overwritten(); }
};

class Binaries {
 public:
  explicit Binaries(const symbols::Scope& scope) : scope_(scope) {}

  // A file that has been rebuilt since it was last asked for is opened again.
  OpenBinary& open(const std::string& path, bool is_executable);
  OpenBinary& add(const symbols::ModuleFile& module);

  // What could not be read since the last call.
  std::vector<std::string> take_warnings();

 private:
  const symbols::Scope& scope_;
  std::map<std::pair<std::uint64_t, std::string>, OpenBinary> files_;  // By identity, and by path if there is no file.
  std::vector<std::string> warnings_;
};

}  // namespace causal::run
