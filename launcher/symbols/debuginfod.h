// Downloads debug files from the servers in DEBUGINFOD_URLS, with elfutils' client and into its cache.
#pragma once

#include <filesystem>
#include <optional>

#include "symbols/elf_file.h"

namespace causal::symbols {

// Nothing if the variable is empty, or no server has the file. `owner` is the binary that needs it. Servers that fail
// cost one warning, and are not asked again.
std::optional<std::filesystem::path> download_debug_file(Bytes build_id, const std::string& owner);

}  // namespace causal::symbols
