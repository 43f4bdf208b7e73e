// The libraries that a program is linked against.
#pragma once

#include <string>
#include <vector>

#include "symbols/elf_file.h"

namespace causal::symbols {

struct DynamicSection {
  std::string own_name;
  std::vector<std::string> needed;
};

DynamicSection read_dynamic_section(const ElfFile& file);

// Asks the system's loader, which runs none of their code. The paths are in the order of loading; none are given if
// the program cannot be loaded.
std::vector<std::string> linked_libraries(const std::string& program);

}  // namespace causal::symbols
