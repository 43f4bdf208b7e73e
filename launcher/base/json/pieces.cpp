#include "base/json/pieces.h"

#include "base/json/json.h"

namespace causal {

std::string json_string(std::string_view text) { return compact_json(text); }

}  // namespace causal
