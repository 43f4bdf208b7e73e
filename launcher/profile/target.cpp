#include "profile/target.h"

#include <algorithm>
#include <charconv>

namespace causal::profile {

std::string_view name_of(TargetKind kind) { return kKindNames.at(static_cast<std::size_t>(kind)); }

std::optional<TargetKind> target_kind_named(std::string_view name) {
  const auto* found = std::ranges::find(kKindNames, name);
  return found != kKindNames.end() ? std::optional(static_cast<TargetKind>(found - kKindNames.begin())) : std::nullopt;
}

bool is_code(TargetKind kind) {
  return kind == TargetKind::kLine || kind == TargetKind::kCall || kind == TargetKind::kFunction ||
         kind == TargetKind::kFile;
}

SourcePlace source_place(const Target& target) {
  const std::string& location = target.location;
  if (target.kind == TargetKind::kFile) return {location};
  const std::size_t colon = location.rfind(':');
  if (colon == std::string::npos || !is_code(target.kind)) return {};
  int line = 0;
  const char* end = location.data() + location.size();
  const auto [stop, error] = std::from_chars(location.data() + colon + 1, end, line);
  if (error != std::errc() || stop != end || line < 0) return {};
  return {location.substr(0, colon), line};
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace causal::profile
