// The JSON forms that bench, tlb and split-lock share.
#pragma once

#include "base/json/json.h"
#include "counters/count.h"
#include "counters/locator.h"

namespace causal::counters {

inline void to_json(Json& json, const Count& count) {
  json = {{"value", or_null(count.value)},
          {"running", or_null(count.running)},
          {"scaled", count.scaled},
          {"unavailable", or_null(count.reason)}};
}

inline void to_json(Json& json, const Site& site) {
  json = {{"location", site.location}, {"function", or_null(site.function)}, {"binary", or_null(site.binary)}};
}

}  // namespace causal::counters
