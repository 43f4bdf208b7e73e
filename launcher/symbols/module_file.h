// The file of a module, held open so that nothing that later happens to its path matters.
#pragma once

#include <memory>
#include <optional>

#include "base/error.h"
#include "loader/module_table.h"
#include "symbols/elf_file.h"

namespace causal::symbols {

struct ModuleFile {
  std::string path;  // The real one, as the launcher sees it. It may have been deleted since.
  bool is_executable = false;
  std::uint64_t identity = 0;
  std::shared_ptr<const ElfFile> elf;  // Null if the file was not found, or is damaged.
  std::optional<Error> damage;
};

// A copy of what a process has written in a loader::Module.
struct LoadedModule {
  std::uint64_t identity = 0;
  loader::Role role{};
  int process = 0;
  std::uint64_t address = 0;
  std::string path;
};

// Whatever is at the path now.
ModuleFile open_module(const std::string& path, bool is_executable);

// The very file that the process loaded, wherever its root and its folder are.
ModuleFile open_module(const LoadedModule& loaded);

}  // namespace causal::symbols
