#include "report/trees.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/brackets.h"

namespace causal::report {
namespace {

using Fit = Column::Fit;

constexpr std::size_t kMostTrees = 2;
constexpr std::size_t kMostNames = 3;

// A column of its own, since a name that is too long loses its start.
Cell branch(const analysis::TreeRow& row) {
  std::string text = percent(row.share);
  text.insert(0, 4 - std::min<std::size_t>(4, text.size()), ' ');
  for (std::size_t level = 0; level < row.depth; ++level) text.insert(0, "│ ");
  return {text};
}

std::string place_of(const profile::Frame& frame, const ShortNames& names) {
  return frame.line == 0 ? "" : names({.location = frame.location()});
}

// Without namespaces and template arguments, which leave a row no room for several names. A method keeps its class.
std::string brief(std::string_view function) {
  const std::string name = without_template_arguments(function);
  const std::size_t last = name.rfind("::", name.rfind("operator"));  // A conversion's type may have a scope too.
  const std::size_t before = last == std::string::npos || last == 0 ? std::string::npos : name.rfind("::", last - 1);
  return before == std::string::npos ? name : name.substr(before + 2);
}

}  // namespace

void print_calls(Layout& layout, const analysis::Report& report, const ShortNames& names) {
  if (report.tree.empty()) return;
  std::vector<std::vector<Cell>> rows;
  for (const analysis::TreeRow& row : report.tree) {
    const profile::Frame& frame = row.frames.front();
    const bool is_thread = frame.role == profile::Frame::Role::kThread;
    std::string name = (is_thread ? "thread " : "") + brief(frame.function);
    if (row.frames.size() > 1) name += (row.frames.size() > 2 ? " > … > " : " > ") + brief(row.frames.back().function);
    rows.push_back({branch(row),
                    {name, is_thread ? Tone::kBold : Tone::kPlain},
                    {place_of(frame, names)},
                    {(row.gain ? gain_text(*row.gain) : "?") + (row.is_shared ? " *" : "")}});
  }
  layout.paragraph("Where the time goes, and what each frame would gain with all beneath it:");
  layout.table({{"samples"}, {"in", Fit::kName}, {"at", Fit::kPlace}, {"gain"}}, rows);
  if (std::ranges::any_of(report.tree, &analysis::TreeRow::is_shared))
    layout.paragraph("  * This frame is reached in other ways too, and the gain is for all of them.", Tone::kFaint);
  layout.blank_line();
}

void print_callers(Layout& layout, const analysis::PointReport& point, const std::vector<std::size_t>& ranks,
                   const ShortNames& names) {
  std::size_t trees = 0;
  for (const std::size_t rank : ranks) {
    const analysis::RankedTarget& target = point.targets[rank];
    if (target.callers.empty() || target.verdict == analysis::Verdict::kNoGain || ++trees > kMostTrees) continue;
    std::vector<std::vector<Cell>> rows;
    for (const analysis::TreeRow& row : target.callers) {
      std::vector<std::string> path;
      for (const profile::Frame& frame : row.frames) {
        const std::string name = brief(frame.function);
        if (path.size() < kMostNames && (path.empty() || path.front() != name)) path.insert(path.begin(), name);
      }
      rows.push_back({branch(row), {place_of(row.frames.front(), names)}, {fmt::format("{}", fmt::join(path, " > "))}});
    }
    layout.paragraph(fmt::format("The time of {} by its callers, with theirs beneath them:", names(target.target)));
    layout.table({{"share"}, {"call", Fit::kPlace}, {"in", Fit::kName}}, rows);
    layout.blank_line();
  }
}

}  // namespace causal::report
