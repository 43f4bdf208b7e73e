// The JSON forms that bench, tlb and split-lock share.
#pragma once

#include <nlohmann/json.hpp>

#include "counters/count.h"
#include "counters/locator.h"

namespace causal::counters {

using Json = nlohmann::ordered_json;

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

inline void to_json(Json& json, const Count& count) {
  json = {{"value", or_null(count.value)},
          {"running", or_null(count.running)},
          {"scaled", count.scaled},
          {"unavailable", or_null(count.reason)}};
}

inline void to_json(Json& json, const Site& site) {
  json = {{"location", site.location}, {"function", or_null(site.function)}, {"binary", or_null(site.binary)}};
}

// Commands and paths need not be valid UTF-8. All but ASCII is escaped, which covers what a terminal would act on.
inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace causal::counters
