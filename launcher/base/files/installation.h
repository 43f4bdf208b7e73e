// Finds the files that are installed beside the command.
#pragma once

#include <filesystem>
#include <string>

namespace causal {

// A file of this installation, as in "lib/libcoz.so", wherever the tree has been moved. Throws Error if it is missing.
std::filesystem::path installed_file(const std::string& relative_path);

}  // namespace causal
