// Finds the files that hold a binary's debug information, where GDB would.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "symbols/elf_file.h"

namespace causal::symbols {

using Warnings = std::vector<std::string>;

// By build id, then by .gnu_debuglink, then from debuginfod. Null if there is none; one that is stale or damaged costs
// a warning.
std::unique_ptr<ElfFile> find_debug_file(const ElfFile& binary, Warnings& warnings);

// The file into which dwz moved what several binaries have in common. Null if there is none.
std::unique_ptr<ElfFile> find_shared_debug_file(const ElfFile& debug_file, Warnings& warnings);

}  // namespace causal::symbols
