#include "report/short_names.h"

#include <algorithm>

#include "profile/target.h"

namespace causal::report {

ShortNames::ShortNames(const analysis::Report& report) {
  for (const analysis::SampleShare& sample : report.samples) add(sample.target);
  for (const analysis::PointReport& point : report.points) {
    for (const analysis::RankedTarget& ranked : point.targets) add(ranked.target);
  }
}

std::string ShortNames::operator()(const profile::Target& target) const {
  const std::string file = profile::source_place(target).file;
  if (target.kind == profile::TargetKind::kThread || target.kind == profile::TargetKind::kGroup) return target.location;
  if (file.empty()) return std::string(profile::base_name(target.location));
  std::size_t start = file.rfind('/') + 1;
  const auto namesakes = files_.find(file.substr(start));
  const auto ambiguous = [&](const std::string& other) {
    return other != file && other.ends_with(file.substr(start - 1));
  };
  while (start > 1 && namesakes != files_.end() &&
         std::any_of(namesakes->second.begin(), namesakes->second.end(), ambiguous)) {
    start = file.rfind('/', start - 2) + 1;
  }
  return target.location.substr(start);
}

void ShortNames::add(const profile::Target& target) {
  const std::string file = profile::source_place(target).file;
  files_[std::string(profile::base_name(file))].insert(file);
}

std::string ShortNames::title(const profile::Target& target) const {
  if (target.kind == profile::TargetKind::kCall) return "the call at " + (*this)(target);
  return target.kind == profile::TargetKind::kFunction && !target.function.empty() ? target.function : (*this)(target);
}

}  // namespace causal::report
