// Pieces of JSON, for output that is too large to build as a document first.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace causal {

std::string json_string(std::string_view text);

inline std::string json_number(std::optional<std::int64_t> value) { return value ? std::to_string(*value) : "null"; }

template <typename Items, typename Render>
std::string json_array(const Items& items, const Render& render) {
  std::string text = "[";
  for (const auto& item : items) {
    if (text.size() > 1) text += ',';
    text += render(item);
  }
  return text += ']';
}

}  // namespace causal
