// From the name of a function to each copy of it.
#pragma once

#include "symbols/binary.h"
#include "symbols/debug_info.h"
#include "symbols/symbol_table.h"

namespace causal::symbols {

// `debug_info` may be null. Any unit may hold an inlined copy, so all are read.
std::vector<FunctionMatch> search_function(const SymbolTable& symbols, DebugInfo* debug_info, std::string_view name);

}  // namespace causal::symbols
