// Which libraries the dynamic loader would bring in for a program, worked out without running anything.
#pragma once

#include <string>
#include <vector>

#include "symbols/elf_file.h"

namespace causal::symbols {

struct DynamicSection {
  std::vector<std::string> needed;
  std::string rpath;
  std::string runpath;
};

DynamicSection read_dynamic_section(const ElfFile& file);

// Real paths, in the order of loading. A library that is not found, or cannot be read, is left out.
std::vector<std::string> find_libraries(const ElfFile& program);

}  // namespace causal::symbols
