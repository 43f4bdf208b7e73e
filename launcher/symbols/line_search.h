// From a line of source to its code.
#pragma once

#include "symbols/binary.h"
#include "symbols/debug_info.h"

namespace causal::symbols {

// Reads only the units whose tables list the file. `function_of` gives the start of the function around an address.
LineSearch search_line(DebugInfo& debug_info, std::string_view file, std::uint32_t line,
                       const std::function<FileAddress(FileAddress)>& function_of);

}  // namespace causal::symbols
