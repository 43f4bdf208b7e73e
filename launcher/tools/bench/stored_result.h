// Reads a command's runs back from `--export-json`.
#pragma once

#include "tools/bench/results.h"

namespace causal::bench {

// The result of that name, or else the first that the file's own benchmark measured. Throws Error.
Result read_stored_result(const std::string& path, const std::string& name);

}  // namespace causal::bench
