#include "report/service_sections.h"

#include <fmt/format.h>

#include <cmath>

namespace causal::report {

void print_processor_time(Layout& layout, const analysis::PointReport& point, const ShortNames& names,
                          std::size_t most_rows) {
  const analysis::ProcessorTime& all = point.processor_time.value();
  const auto is_fixed = [](const analysis::Doubt& doubt) { return doubt.id == "fixed-rate"; };
  layout.paragraph(
      fmt::format("{} Each visit takes {} of processor time.",
                  std::ranges::any_of(point.doubts, is_fixed)
                      ? "The load comes at a fixed rate, so no speedup can raise the throughput."
                      : "The throughput was not seen to follow the program's speed: its load may come at a fixed rate.",
                  duration(all.per_visit)));
  layout.blank_line();
  std::vector<std::vector<Cell>> rows;
  for (const auto& [target, per_visit] : all.targets) {
    if (most_rows > 0 && rows.size() == most_rows) break;
    rows.push_back(
        {{names(target)}, {target.function}, {duration(per_visit)}, {percent(per_visit / all.per_visit, 1)}});
  }
  layout.table({{"place", Column::Fit::kPlace},
                {"function", Column::Fit::kName},
                {"per visit", Column::Fit::kRight},
                {"of processor time", Column::Fit::kRight}},
               rows);
  layout.blank_line();
  layout.paragraph(
      "Where a request waits for such a place, its latency falls by at least the time that is saved there. Queues "
      "shorten too, by an amount that cannot be told from here. For a latency's own curves, time it with COZ_BEGIN "
      "and COZ_END, or with -p BEGIN..END.");
}

void print_budget(Layout& layout, const analysis::PointReport& point) {
  if (!point.budget) return;
  const analysis::BudgetReport& budget = *point.budget;
  std::string text = fmt::format("The profile cost {}{} of the throughput, {}, within a budget of {:g}%.",
                                 budget.is_measured ? "" : "at most about ", percent(budget.lost, 1),
                                 budget.is_measured ? "as measured against its rests" : "by its pauses and samples",
                                 100 * budget.budget);
  if (const auto& surer = budget.surer) {
    text += fmt::format(
        " {} would take about {:.0f} s in all; a larger --max-slowdown shortens that.",
        surer->reach > 0 ? fmt::format("Knowing the leader to ±{:.1f}", 100 * surer->reach) : "Halving the noise",
        std::ceil(std::chrono::duration<double>(surer->time).count() / 10) * 10);
  } else {
    text += " More time would hardly make the answer surer.";
  }
  layout.paragraph(text);
}

}  // namespace causal::report
