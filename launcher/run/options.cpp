#include "run/options.h"

#include <charconv>

namespace causal::run {

Place Place::parse(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos || colon == 0) return {text};
  std::uint32_t line = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + colon + 1, end, line);
  if (error != std::errc() || stop != end) return {text};
  return {text, symbols::SourceLine{text.substr(0, colon), line}, profile::TargetKind::kLine};
}

bool Options::slows() const {
  using enum profile::TargetKind;
  return fixed.empty() && speedups.empty() && !end_to_end && (kinds.contains(kLine) || kinds.contains(kCall));
}

bool Options::has_kind(profile::TargetKind kind) const {
  return kinds.contains(kind) || side_kinds.contains(kind) || kind == profile::TargetKind::kThread;
}

}  // namespace causal::run
