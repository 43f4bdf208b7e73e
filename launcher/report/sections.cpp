#include "report/sections.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ctime>

#include "base/terminal/terminal.h"
#include "profile/target.h"
#include "report/figures.h"

namespace causal::report {
namespace {

using Fit = Column::Fit;

constexpr std::size_t kMostChanges = 5;
constexpr std::size_t kMostPlaces = 5;
constexpr std::size_t kMostBuilds = 5;
constexpr double kNotablePlace = 0.01;
constexpr std::size_t kIdDigits = 8;

std::string delivery_sentence(const analysis::Bounded& gain, std::string_view cost) {
  const analysis::Interval ends = gain.interval.value_or(analysis::Interval{});
  if (ends.low > 0) return fmt::format("Delivered: {} fell by {}.", cost, gain_text(gain));
  if (ends.high < 0) {
    return fmt::format("Delivered: {} rose by {}.", cost,
                       gain_text({-gain.value, analysis::Interval{-ends.high, -ends.low}}));
  }
  return fmt::format("Delivered: no clear change in {}; the gain is {}.", cost, gain_text(gain));
}

std::string in_words(profile::Unattributed::Reason reason) {
  constexpr std::array kWords = {"no debug information", "out of scope", "no unwind table", "code in no file",
                                 "place unknown"};
  return kWords.at(static_cast<std::size_t>(reason));
}

std::string local_time(profile::Nanoseconds since_epoch) {
  const std::time_t seconds = std::chrono::duration_cast<std::chrono::seconds>(since_epoch).count();
  std::tm parts{};
  std::array<char, 32> text{};
  localtime_r(&seconds, &parts);
  return {text.data(), std::strftime(text.data(), text.size(), "%F %R", &parts)};
}

// The id of the binary that most sets this build apart: the one that the fewest others have.
std::string telling_id(const analysis::Build& build, const std::map<std::string, std::size_t>& uses) {
  const auto rarest =
      std::ranges::min_element(build.binaries, {}, [&](const profile::Binary& one) { return uses.at(one.build_id); });
  return rarest == build.binaries.end() ? "" : rarest->build_id.substr(0, kIdDigits);
}

}  // namespace

void print_delivery(Layout& layout, const analysis::PointReport& point, const ShortNames& names,
                    std::string_view cost) {
  if (!point.before) return;
  const analysis::EarlierPoint& before = *point.before;
  layout.paragraph(before.delivered ? delivery_sentence(*before.delivered, cost)
                                    : "Delivered: not known, since the runs on one side are too few or in doubt.");
  for (std::size_t i = 0; i < std::min(before.changes.size(), kMostChanges); ++i) {
    const analysis::Change& change = before.changes[i];
    layout.paragraph(fmt::format("Predicted: {} for {}, which now takes {}.", gain_text(change.predicted),
                                 names.title(change.target), time_taken(change.speedup)));
  }
  if (before.changes.empty())
    layout.paragraph("Predicted: nothing, since no code that the baseline tried is clearly faster.");
}

void print_doubts(Layout& layout, const analysis::PointReport& point) {
  for (const bool withholds : {true, false}) {
    std::vector<std::string_view> reasons;
    for (const analysis::Doubt& doubt : point.doubts) {
      if (doubt.withholds == withholds) reasons.push_back(doubt.reason);
    }
    if (reasons.empty()) continue;
    layout.paragraph(fmt::format(
        "{}: {}.",
        withholds ? "Withheld" : "Intervals are widened, and verdicts that they no longer bear out are withheld",
        fmt::join(reasons, "; ")));
  }
}

void print_unattributed(Layout& layout, const analysis::Report& report, bool all) {
  if (!report.unattributed_share) return;
  std::vector<std::vector<Cell>> rows;
  for (const analysis::UnattributedShare& place : report.unattributed) {
    if (!all && (rows.size() == kMostPlaces || place.share < kNotablePlace)) break;
    rows.push_back({{share_of_samples(place.share)},
                    {std::string(profile::base_name(place.process))},
                    {std::string(profile::base_name(place.binary))},
                    {place.function},
                    {in_words(place.reason)}});
  }
  layout.paragraph(percent(*report.unattributed_share, 1) + " of the sampled time could not be given to any line" +
                   (rows.empty() ? "." : ":"));
  if (rows.empty()) return;
  layout.table({{"samples", Fit::kRight},
                {"process", Fit::kName},
                {"binary", Fit::kPlace},
                {"function", Fit::kName},
                {"reason"}},
               rows);
}

void print_builds(Layout& layout, const analysis::Report& report, bool all) {
  if (report.builds.size() < 2) return;
  std::map<std::string, std::size_t> uses;
  for (const analysis::Build& build : report.builds) {
    for (const profile::Binary& binary : build.binaries) ++uses[binary.build_id];
  }
  std::vector<std::vector<Cell>> rows;
  for (const analysis::Build& build : report.builds) {
    if (!all && !build.shown && build.number + kMostBuilds <= report.builds.size()) continue;
    std::vector<std::string> words;
    std::ranges::transform(build.command, std::back_inserter(words), terminal::shell_quoted);
    rows.push_back({{std::to_string(build.number)},
                    {build.shown ? "shown" : "", Tone::kBold},
                    {build.label},
                    {telling_id(build, uses)},
                    {local_time(build.time)},
                    {std::to_string(build.runs.size())},
                    {fmt::format("{}", fmt::join(words, " "))}});
  }
  layout.blank_line();
  layout.table({{"build", Fit::kRight},
                {""},
                {"label", Fit::kName},
                {"id"},
                {"last run"},
                {"runs", Fit::kRight},
                {"command", Fit::kPlace}},
               rows);
  if (rows.size() < report.builds.size()) {
    layout.paragraph(
        fmt::format("  and {} more (`causal report --top 0` shows all)", report.builds.size() - rows.size()),
        Tone::kFaint);
  }
}

}  // namespace causal::report
