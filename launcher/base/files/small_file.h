// Reads the short files that /proc, /sys and their like hold.
#pragma once

#include <filesystem>
#include <string>

namespace causal {

// The whole of it, or nothing.
std::string read_small_file(const std::filesystem::path& path);

}  // namespace causal
