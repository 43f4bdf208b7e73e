#include "base/files/small_file.h"

#include <fstream>
#include <sstream>

namespace causal {

std::string read_small_file(const std::filesystem::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

}  // namespace causal
