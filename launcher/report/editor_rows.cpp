#include <fmt/format.h>

#include "base/terminal/terminal.h"
#include "profile/target.h"
#include "report/figures.h"
#include "report/report.h"

namespace causal::report {

std::string to_editor_rows(const analysis::Report& report, std::size_t most_rows) {
  std::string text;
  for (const analysis::PointReport& point : report.points) {
    std::size_t rows = 0;
    for (const analysis::RankedTarget& finding : point.targets) {
      const profile::SourcePlace place = profile::source_place(finding.target);
      if (place.file.empty() || !finding.same_as.empty() || finding.verdict == analysis::Verdict::kNotEnoughData)
        continue;
      text += terminal::printable(fmt::format(
          "{}:{}: {}: {} for \"{}\" if it took {}", place.file, place.line.value_or(1), verdict_cell(finding).text,
          gain_text(finding.best_gain), point.point.name, time_taken(finding.best_speedup)));
      text += '\n';
      if (++rows == most_rows) break;
    }
  }
  return text;
}

}  // namespace causal::report
