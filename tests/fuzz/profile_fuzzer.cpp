// Whatever the bytes, they are refused with an Error or give a report, as text and as JSON, with no impossible number.
// sources: launcher/profile/*.cpp launcher/analysis/*.cpp launcher/report/*.cpp launcher/base/terminal/*.cpp
// sources: launcher/base/files/*.cpp launcher/base/json/*.cpp launcher/base/exports/*.cpp
// libraries: -lfmt -lz -I/usr/include/eigen3
// seeds: tests/end_to_end/report
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <sstream>

#include "analysis/analyse.h"
#include "analysis/before.h"
#include "base/error.h"
#include "profile/reader.h"
#include "report/report.h"

namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

void check(const causal::analysis::Bounded& bounded) {
  require(std::isfinite(bounded.value));
  require(!bounded.interval || (bounded.interval->low <= bounded.value && bounded.value <= bounded.interval->high));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace causal;
  std::istringstream stream(std::string(reinterpret_cast<const char*>(data), size));
  profile::Reader reader;
  try {
    reader.read(stream, "input");
  } catch (const Error&) {
    return 0;
  }
  const profile::Profile profile = std::move(reader).finish();
  analysis::Report result = analysis::analyse(
      profile,
      {.by = size % 3 == 0 ? profile::TargetKind::kCall : profile::TargetKind::kLine, .split_hosts = size % 2 == 0});
  for (const analysis::PointReport& point : result.points) {
    for (const analysis::Finding& finding : point.targets) {
      check(finding.slope);
      check(finding.best_gain);
      for (const analysis::Step& step : finding.curve) check(step.gain);
    }
  }
  analysis::attach_before(result, analysis::Report(result));
  require(!report::to_json(result).empty());
  require(report::to_text(result, {.width = static_cast<int>(size % 120)}).find('\033') == std::string::npos);
  return 0;
}
