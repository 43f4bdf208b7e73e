#include "base/files/installation.h"

#include <fmt/format.h>

#include "base/error.h"

namespace causal {

namespace fs = std::filesystem;

fs::path installed_file(const std::string& relative_path) {
  fs::path path = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / relative_path;
  if (!fs::exists(path)) {
    throw Error(fmt::format("this installation lacks {}", path.string()),
                "Keep bin, lib and share side by side, or build and install again.");
  }
  return path;
}

}  // namespace causal
