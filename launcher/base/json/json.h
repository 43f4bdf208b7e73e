// Writes JSON. Bytes that are not UTF-8, as paths and commands may hold, become U+FFFD.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace causal {

using Json = nlohmann::ordered_json;

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

// On one line, with no line end.
inline std::string compact_json(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

// For a person to read too. All but ASCII is escaped, which covers what a terminal would act on.
inline std::string indented_json(const Json& json) {
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace causal
