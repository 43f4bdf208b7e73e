// The bounds of functions in a stripped file, from the sorted table in .eh_frame_hdr.
#pragma once

#include <optional>

#include "symbols/elf_file.h"

namespace causal::symbols {

std::optional<AddressRange> eh_frame_range(const ElfFile& file, FileAddress address);

}  // namespace causal::symbols
