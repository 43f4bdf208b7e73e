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

std::vector<ProgressPlace> ProgressPlace::parse_all(const std::string& text) {
  for (std::size_t dots = 1; dots + 2 < text.size(); ++dots) {
    const bool is_parent_folder = text[dots - 1] == '/' || text[dots - 1] == '.';
    if (text.compare(dots, 2, "..") != 0 || is_parent_folder) continue;
    return {{parse(text.substr(0, dots)), text, protocol::CounterKind::kBegin},
            {parse(text.substr(dots + 2)), text, protocol::CounterKind::kEnd}};
  }
  return {{parse(text), text}};
}

bool Options::slows() const {
  using enum profile::TargetKind;
  return fixed.empty() && speedups.empty() && !end_to_end && (kinds.contains(kLine) || kinds.contains(kCall));
}

bool Options::has_kind(profile::TargetKind kind) const {
  return kinds.contains(kind) || side_kinds.contains(kind) || kind == profile::TargetKind::kThread;
}

}  // namespace causal::run
