#include "tools/bench/stored_result.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "base/error.h"
#include "base/json/json.h"

namespace causal::bench {
namespace {

// Throws the JSON library's exceptions. The result lacks its usual figures if the file does.
Result stored_result(const Json& stored) {
  Result result{.name = stored.at("command").get<std::string>() + " (stored)",
                .exit_codes = stored.at("exit_codes"),
                .crashes = stored.value("crashes", 0U),
                .is_stored = true};
  for (const auto& [name, metric] : stored.at("metrics").items()) {
    const auto* unit = std::ranges::find(kUnitNames, metric.at("unit").get<std::string>());
    if (unit == kUnitNames.end() || !metric.contains("values")) continue;
    result.metrics.push_back({name, static_cast<Unit>(unit - kUnitNames.begin()), metric.at("values")});
  }
  return result;
}

bool is_sound(const Result& result) {
  const auto has = [&](const char* name) { return result.find(name) != nullptr; };
  const auto is_whole = [&](const Metric& metric) {
    return metric.values.size() == result.exit_codes.size() &&
           std::ranges::all_of(metric.values, [](double value) { return value >= 0 && value < 1e19; });
  };
  return !result.exit_codes.empty() &&
         std::ranges::all_of(std::array{kWallTime, kUserTime, kSystemTime, kPeakMemory}, has) &&
         std::ranges::all_of(result.metrics, is_whole);
}

}  // namespace

Result read_stored_result(const std::string& path, const std::string& name) {
  const std::string remedy = "Store a result with `causal bench --export-json FILE COMMAND`.";
  std::ifstream file(path);
  if (!file) throw Error(fmt::format("cannot read {}: {}", path, std::strerror(errno)), remedy);
  std::string fault = "its figures are missing or damaged";
  try {
    const Json json = Json::parse(file);
    const Json* chosen = nullptr;
    for (const Json& stored : json.at("results")) {
      if (!stored.contains("stored") && (chosen == nullptr || stored.at("command") == name)) chosen = &stored;
    }
    if (json.value("version", 0) > kFormatVersion) {
      fault = "it is in a newer format";
    } else if (Result result = chosen != nullptr ? stored_result(*chosen) : Result{}; is_sound(result)) {
      return result;
    }
  } catch (const Json::parse_error&) {
    fault = "it is not JSON, or is cut short";
  } catch (const std::exception&) {
    fault = "it is not an export of `causal bench`";
  }
  throw Error(fmt::format("{} cannot be a baseline: {}", path, fault), remedy);
}

}  // namespace causal::bench
