#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "profile/target.h"
#include "report/layout.h"
#include "report/report.h"
#include "report/sparkline.h"

namespace causal::report {
namespace {

using analysis::Finding;
using analysis::PointReport;
using analysis::RankedTarget;
using analysis::Verdict;
using Fit = Column::Fit;

constexpr std::size_t kUsualWidth = 100;
constexpr std::size_t kWidest = 140;
constexpr std::size_t kMostExtraRows = 3;
constexpr double kLeastScale = 0.05;  // Of sparklines, so that noise about zero stays flat.
constexpr double kHot = 0.05;

std::string percent(double share, int decimals = 0) {
  const double scale = std::pow(10, decimals);
  return fmt::format("{:.{}f}%", std::round(share * 100 * scale) / scale + 0.0, decimals);
}

std::string duration(double nanoseconds) {
  constexpr std::array kUnits = {"ns", "µs", "ms", "s"};
  std::size_t unit = 0;
  for (; nanoseconds >= 999.5 && unit + 1 < kUnits.size(); ++unit) nanoseconds /= 1000;
  return fmt::format(fmt::runtime(nanoseconds >= 999.5 ? "{:.0f} {}" : "{:.3g} {}"), nanoseconds, kUnits.at(unit));
}

std::string counted(double count, std::string_view noun) {
  return fmt::format("{:.0f} {}{}", count, noun, std::round(count) == 1 ? "" : "s");
}

// Every one has the same width after its percent sign, so that a column of them lines up.
std::string with_reach(const analysis::Bounded& gain) {
  if (!gain.interval) return percent(gain.value, 1) + " ±  ?";
  const double reach = 100 * std::max(gain.value - gain.interval->low, gain.interval->high - gain.value);
  return fmt::format("{} ±{:3.{}f}", percent(gain.value, 1), reach, reach < 9.95 ? 1 : 0);
}

Cell verdict(const Finding& finding) {
  switch (finding.verdict) {
    case Verdict::kGain: return {finding.levels_off_at ? "levels off" : "gains", Tone::kGood};
    case Verdict::kContention: return {"contention", Tone::kBad};
    case Verdict::kNoGain: return {"no gain"};
    default: return {"needs data", Tone::kFaint};
  }
}

std::string share_of_samples(double share) { return share <= 0 ? "" : share < 0.005 ? "<1%" : percent(share); }

// Locations without their folders, unless two files share a name.
class ShortNames {
 public:
  explicit ShortNames(const analysis::Report& report) {
    for (const analysis::SampleShare& sample : report.samples) add(sample.target);
    for (const PointReport& point : report.points) {
      for (const RankedTarget& ranked : point.targets) add(ranked.target);
    }
  }

  std::string operator()(const profile::Target& target) const {
    const std::string file = profile::source_place(target).file;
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

 private:
  void add(const profile::Target& target) {
    const std::string file = profile::source_place(target).file;
    files_[std::string(profile::base_name(file))].insert(file);
  }

  std::map<std::string, std::set<std::string>> files_;
};

class Printer {
 public:
  Printer(const analysis::Report& report, const TextStyle& style)
      : report_(report),
        style_(style),
        names_(report),
        layout_(style.width > 0 ? std::min<std::size_t>(style.width, kWidest) : kUsualWidth, style.colour) {}

  std::string print() {
    bool any_targets = false;
    for (const PointReport& point : report_.points) {
      if (point.targets.empty()) continue;
      any_targets = true;
      print_point(point);
    }
    if (any_targets) {
      layout_.paragraph(
          "A gain is the share of the cost that goes away, ± its 95% interval, when the target takes "
          "less time by the share under \"at\". Curves run from 0 to 100%.",
          Tone::kFaint);
    } else {
      print_hottest();
    }
    if (report_.unattributed_share) {
      layout_.paragraph(percent(*report_.unattributed_share, 1) +
                        " of the sampled time could not be given to any line.");
    }
    layout_.blank_line();
    const std::size_t notes = style_.notes  ? report_.notes.size()
                              : any_targets ? 0
                                            : std::min<std::size_t>(1, report_.notes.size());
    for (std::size_t i = 0; i < notes; ++i) layout_.paragraph("note: " + report_.notes[i]);
    const std::string& text = layout_.text();
    return text.ends_with("\n\n") ? text.substr(0, text.size() - 1) : text;
  }

 private:
  std::size_t most_rows(std::size_t rows) const {
    return style_.most_rows == 0 ? rows : std::min(rows, style_.most_rows);
  }
  std::string kind() const { return std::string(profile::name_of(report_.by)); }
  Column place_column() const {
    return {report_.by == profile::TargetKind::kFunction ? "defined at" : kind(), Fit::kKeepEnd};
  }

  std::string title(const Finding& finding) const {
    const bool function = finding.target.kind == profile::TargetKind::kFunction && !finding.target.function.empty();
    return function ? finding.target.function : names_(finding.target);
  }

  void print_point(const PointReport& point) {
    const bool latency = point.point.kind == profile::PointKind::kLatency;
    const bool named_by_line = profile::source_place({.location = point.point.name}).line.has_value();
    const std::string_view name = named_by_line ? profile::base_name(point.point.name) : point.point.name;
    std::string cost = duration(point.baseline.value_or(0)) + (latency ? " mean latency" : " per visit");
    if (point.before && point.before->baseline) cost += ", was " + duration(*point.before->baseline);
    layout_.paragraph(fmt::format("{}{}: {} ({} in {})", name,
                                  point.host ? " on " + (point.host->empty() ? "an unknown host" : *point.host) : "",
                                  cost, counted(point.visits, latency ? "request" : "visit"),
                                  counted(static_cast<double>(point.experiments), "experiment")),
                      Tone::kBold);
    layout_.paragraph(answer(point.targets.front(), latency ? "the mean latency" : "the time per visit"));
    layout_.blank_line();
    const std::vector<std::size_t> rows = rows_to_show(point);
    print_ranking(point, rows);
    if (rows.size() < point.targets.size()) {
      layout_.paragraph(
          fmt::format("  and {} more (`causal report --top 0` shows all)", point.targets.size() - rows.size()),
          Tone::kFaint);
    }
    layout_.blank_line();
    print_percentiles(point);
    print_gone(point);
  }

  std::string answer(const Finding& best, std::string_view cost) const {
    if (best.verdict == Verdict::kNotEnoughData)
      return "No gain is certain yet. Run for longer, or again: runs in one file are pooled.";
    if (best.verdict != Verdict::kGain) return fmt::format("No {} that was tried shows a gain.", kind());
    return fmt::format("Best: if {} took {}, {} would fall by {}.{}", title(best),
                       best.best_speedup == 1 ? "no time" : percent(best.best_speedup) + " less time", cost,
                       percent(best.best_gain.value, 1),
                       best.levels_off_at ? " More speed gains nothing further." : "");
  }

  // The leaders; then the worst contention, and the hottest of what gains nothing, which rank last yet are findings.
  std::vector<std::size_t> rows_to_show(const PointReport& point) const {
    std::vector<std::size_t> rows;
    std::vector<std::size_t> contended;
    std::vector<std::size_t> hot;
    for (std::size_t i = 0; i < point.targets.size(); ++i) {
      const Finding& finding = point.targets[i];
      if (i < most_rows(point.targets.size())) {
        rows.push_back(i);
      } else if (finding.verdict == Verdict::kContention) {
        contended.push_back(i);
      } else if (finding.verdict == Verdict::kNoGain && finding.sample_share >= kHot) {
        hot.push_back(i);
      }
    }
    std::stable_sort(hot.begin(), hot.end(),
                     [&](auto a, auto b) { return point.targets[a].sample_share < point.targets[b].sample_share; });
    for (const std::vector<std::size_t>* extra : {&hot, &contended}) {
      rows.insert(rows.end(), extra->end() - static_cast<std::ptrdiff_t>(std::min(extra->size(), kMostExtraRows)),
                  extra->end());
    }
    std::sort(rows.begin(), rows.end());
    return rows;
  }

  void print_ranking(const PointReport& point, const std::vector<std::size_t>& shown) {
    double scale = kLeastScale;
    for (const Finding& finding : point.targets) {
      if (finding.verdict == Verdict::kGain) scale = std::max(scale, finding.best_gain.value);
    }
    const bool narrow = layout_.width() < kUsualWidth;
    std::vector<std::vector<Cell>> rows;
    for (const std::size_t rank : shown) {
      const RankedTarget& target = point.targets[rank];
      const Cell word = verdict(target);
      const double own_scale =
          target.verdict == Verdict::kContention ? -std::max(kLeastScale, -target.best_gain.value) : scale;
      const std::string was = target.before ? percent(target.before->best_gain.value, 1) : point.before ? "new" : "";
      rows.push_back(
          {{std::to_string(rank + 1)},
           {names_(target.target), rank == 0 && target.verdict == Verdict::kGain ? Tone::kBold : Tone::kPlain},
           {target.target.function},
           {with_reach(target.best_gain)},
           {was},
           {percent(target.best_speedup)},
           {narrow && point.before ? "" : sparkline(target.curve, narrow ? 5 : 10, own_scale), word.tone},
           word,
           {share_of_samples(target.sample_share)}});
    }
    layout_.table({{"#", Fit::kRight},
                   place_column(),
                   {"function", Fit::kKeepStart},
                   {"gain     ", Fit::kRight},
                   {"was", Fit::kRight},
                   {"at", Fit::kRight},
                   {"curve"},
                   {"verdict"},
                   {"samples", Fit::kRight}},
                  rows);
  }

  // At the measured speedup that has the most behind it, among the upper half.
  static std::size_t telling_step(const analysis::Curve& curve) {
    std::size_t best = curve.size() - 1;
    for (std::size_t i = curve.size() - 1; i > 0 && curve[i].speedup * 2 >= curve.back().speedup; --i) {
      if (curve[i].experiments > curve[best].experiments) best = i;
    }
    return best;
  }

  void print_percentiles(const PointReport& point) {
    if (!point.baseline_percentiles) return;
    std::vector<Column> columns = {{"#", Fit::kRight}, place_column(), {"at", Fit::kRight}};
    for (std::size_t i = 0; i < analysis::kPercentiles.size(); ++i) {
      columns.push_back(
          {fmt::format("{} ({})", analysis::kPercentiles.at(i).name, duration(point.baseline_percentiles->at(i))),
           Fit::kRight});
    }
    std::vector<std::vector<Cell>> rows;
    for (std::size_t rank = 0; rank < most_rows(point.targets.size()); ++rank) {
      const Finding& finding = point.targets[rank];
      if (!finding.percentiles) continue;
      const std::size_t step = telling_step(finding.percentiles->front());
      rows.push_back({{std::to_string(rank + 1)},
                      {names_(finding.target)},
                      {percent(finding.percentiles->front()[step].speedup)}});
      for (const analysis::Curve& curve : *finding.percentiles) rows.back().push_back({with_reach(curve[step].gain)});
    }
    if (rows.empty()) return;
    layout_.paragraph("  Gains by percentile of latency:");
    layout_.table(columns, rows);
    layout_.blank_line();
  }

  void print_gone(const PointReport& point) {
    if (!point.before) return;
    std::string list;
    for (std::size_t i = 0; i < most_rows(point.before->gone.size()); ++i) {
      const Finding& finding = point.before->gone[i];
      if (finding.verdict != Verdict::kGain) continue;
      list += fmt::format("{} {} ({})", list.empty() ? "" : ",", title(finding), percent(finding.best_gain.value, 1));
    }
    if (list.empty()) return;
    layout_.paragraph("Gains in the baseline that have no counterpart now:" + list + ".");
    layout_.blank_line();
  }

  void print_hottest() {
    layout_.paragraph("There is no prediction to show.", Tone::kBold);
    std::vector<std::vector<Cell>> rows;
    for (std::size_t i = 0; i < most_rows(report_.samples.size()); ++i) {
      const analysis::SampleShare& sample = report_.samples[i];
      rows.push_back({{names_(sample.target)}, {sample.target.function}, {share_of_samples(sample.share)}});
    }
    if (rows.empty()) return;
    layout_.paragraph("This is where the time went, which need not be where a gain is:");
    layout_.blank_line();
    layout_.table({place_column(), {"function", Fit::kKeepStart}, {"samples", Fit::kRight}}, rows);
    layout_.blank_line();
  }

  const analysis::Report& report_;
  const TextStyle& style_;
  ShortNames names_;
  Layout layout_;
};

}  // namespace

std::string to_text(const analysis::Report& report, const TextStyle& style) { return Printer(report, style).print(); }

}  // namespace causal::report
