// The components of a file's path, or of a qualified name.
#pragma once

#include <string_view>

namespace causal::symbols {

inline std::string_view last_component(std::string_view path) { return path.substr(path.rfind('/') + 1); }

inline bool ends_with_components(std::string_view path, std::string_view tail, std::string_view separator = "/") {
  return path == tail || (path.ends_with(tail) && path.substr(0, path.size() - tail.size()).ends_with(separator));
}

}  // namespace causal::symbols
