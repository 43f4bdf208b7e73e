#include "heap/json_text.h"

#include <nlohmann/json.hpp>

namespace causal::heap {

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace causal::heap
