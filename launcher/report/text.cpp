#include <fmt/format.h>

#include <algorithm>

#include "base/terminal/layout.h"
#include "profile/target.h"
#include "report/checks.h"
#include "report/figures.h"
#include "report/report.h"
#include "report/sections.h"
#include "report/service_sections.h"
#include "report/short_names.h"
#include "report/sparkline.h"
#include "report/trees.h"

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
constexpr double kMostly = 0.8;

// A column of gains, lined up at their percent signs.
class GainColumn {
 public:
  void fit(const analysis::Bounded& gain) {
    const std::string interval = interval_text(gain);
    width_ = std::max(width_, interval.size() - (interval.starts_with("±") ? 1 : 0));  // That sign takes two bytes.
  }
  bool is_wide() const { return width_ > 5; }
  Column heading(const std::string& name) const { return {name + std::string(width_ + 1, ' '), Fit::kRight}; }
  Cell operator()(const analysis::Bounded& gain) const { return {gain_text(gain, width_)}; }

 private:
  std::size_t width_ = 1;
};

// A few noisy steps say less than the slope does.
analysis::Curve curve_to_draw(const Finding& finding) {
  if (!finding.slowdown || finding.check != analysis::Check::kNone || finding.levels_off_at) return finding.curve;
  return {{}, {finding.best_speedup, finding.best_gain}};
}

std::string what_it_does(const Finding& finding) {
  if (!finding.waiting_share || finding.target.kind == profile::TargetKind::kWait) return "";
  const double waits = *finding.waiting_share;
  if (waits >= kMostly) return "It waits for a timer, a device or a peer";
  return 1 - waits >= kMostly ? "It computes" : fmt::format("It waits for {} of its time", percent(waits));
}

class Printer {
 public:
  Printer(const analysis::Report& report, const TextStyle& style)
      : report_(report),
        style_(style),
        names_(report),
        layout_(style.width > 0 ? std::min<std::size_t>(style.width, kWidest) : kUsualWidth, style.colour,
                style.markdown) {}

  std::string print() {
    bool any_targets = false;
    for (const PointReport& point : report_.points) {
      if (point.targets.empty() && !point.processor_time) continue;
      any_targets = true;
      print_point(point);
    }
    print_calls(layout_, report_, names_);
    if (any_targets) {
      layout_.paragraph(
          "A gain is the share of the cost that goes away, with its 95% interval, when the target takes "
          "less time by the share under \"at\". Curves run from 0 to 100%.",
          Tone::kFaint);
      print_other_kinds();
    } else {
      print_hottest();
      if (!report_.points.empty()) print_budget(layout_, report_.points.front());
    }
    print_unattributed(layout_, report_, style_.most_rows == 0);
    // Markdown is made to be posted, and a command line may hold a secret.
    if (!style_.markdown) print_builds(layout_, report_, style_.most_rows == 0);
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
    return {report_.by == profile::TargetKind::kFunction ? "defined at" : kind(), Fit::kPlace};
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
    const std::string_view measure = latency ? "the mean latency" : "the time per visit";
    print_delivery(layout_, point, names_, measure);
    if (point.processor_time) {
      print_processor_time(layout_, point, names_, style_.most_rows);
      print_budget(layout_, point);
      return layout_.blank_line();
    }
    print_answer(point, measure);
    print_doubts(layout_, point);
    layout_.blank_line();
    const std::vector<std::size_t> rows = rows_to_show(point);
    print_ranking(point, rows);
    if (rows.size() < point.targets.size()) {
      layout_.paragraph(
          fmt::format("  and {} more (`causal report --top 0` shows all)", point.targets.size() - rows.size()),
          Tone::kFaint);
    }
    layout_.blank_line();
    print_ranks(layout_, point, rows, names_);
    print_reasons(layout_, point, rows, names_);
    print_whole(layout_, point);
    print_budget(layout_, point);
    layout_.blank_line();
    print_callers(layout_, point, rows, names_);
    print_percentiles(point);
    print_gone(point);
  }

  void print_answer(const PointReport& point, std::string_view cost) {
    const Finding& best = point.targets.front();
    if (const auto& phase = point.phase) {
      layout_.paragraph(fmt::format("It is reached in {} of the run, between {} and {}.", percent(phase->share),
                                    duration(static_cast<double>(phase->start.count())),
                                    duration(static_cast<double>(phase->end.count()))));
    }
    if (!best.doubt.empty()) return layout_.paragraph("No gain can be claimed. The order below is the best guess.");
    if (best.verdict == Verdict::kNotEnoughData) {
      return layout_.paragraph(
          "No gain is certain yet. Run for longer, or again: runs of one build and command are pooled.");
    }
    if (best.verdict != Verdict::kGain)
      return layout_.paragraph(fmt::format("No {} that was tried shows a gain.", kind()));
    layout_.paragraph(fmt::format(
        "Best: if {} took {}, {} would fall by {}{}.{}", names_.title(best.target), time_taken(best.best_speedup), cost,
        percent(best.best_gain.value, 1),
        point.phase ? ", and that of the whole run by " + percent(best.best_gain.value * point.phase->share, 1) : "",
        best.levels_off_at ? " More speed gains nothing further." : ""));
    const std::string does = what_it_does(best);
    const std::string& source = best.target.text;
    if (!source.empty()) layout_.paragraph((does.empty() ? "It reads" : does) + ": " + source);
    if (source.empty() && !does.empty()) layout_.paragraph(does + '.');
    print_check(layout_, best);
  }

  // The leaders whose gain is known, if any is; then the worst contention, and the hottest of what gains nothing, which
  // rank last yet are findings.
  std::vector<std::size_t> rows_to_show(const PointReport& point) const {
    std::vector<std::size_t> rows;
    std::vector<std::size_t> contended;
    std::vector<std::size_t> hot;
    const auto is_known = [](const Finding& finding) { return finding.best_gain.is_known(); };
    const bool only_known = style_.most_rows > 0 && std::ranges::any_of(point.targets, is_known);
    for (std::size_t i = 0; i < point.targets.size(); ++i) {
      const Finding& finding = point.targets[i];
      if (only_known && !is_known(finding)) continue;
      if (rows.size() < most_rows(point.targets.size())) {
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
      const bool rises = finding.verdict == Verdict::kGain || (!finding.doubt.empty() && finding.best_gain.interval);
      if (rises) scale = std::max(scale, finding.best_gain.value);
    }
    GainColumn gains;
    for (const std::size_t rank : shown) gains.fit(point.targets[rank].best_gain);
    const bool narrow = layout_.width() < kUsualWidth;
    const bool has_curves = !narrow || !(point.before || point.phase || gains.is_wide());
    std::vector<std::vector<Cell>> rows;
    for (const std::size_t rank : shown) {
      const RankedTarget& target = point.targets[rank];
      const bool known = target.best_gain.interval.has_value();
      const Cell word = verdict_cell(target);
      const double own_scale =
          target.verdict == Verdict::kContention ? -std::max(kLeastScale, -target.best_gain.value) : scale;
      rows.push_back(
          {{std::to_string(rank + 1)},
           {names_(target.target), rank == 0 && target.verdict == Verdict::kGain ? Tone::kBold : Tone::kPlain},
           {report_.by == profile::TargetKind::kCall ? target.callee : target.target.function},
           gains(target.best_gain),
           {known && point.phase ? percent(target.best_gain.value * point.phase->share, 1) : ""},
           {point.before ? earlier_gain(target) : ""},
           {known ? percent(target.best_speedup) : ""},
           {known && has_curves ? sparkline(curve_to_draw(target), narrow ? 5 : 10, own_scale) : "", word.tone},
           word,
           check_cell(target),
           {share_of_samples(target.sample_share)}});
    }
    layout_.table({{"#", Fit::kRight},
                   place_column(),
                   {report_.by == profile::TargetKind::kCall ? "callee" : "function", Fit::kName},
                   gains.heading("gain"),
                   {"of run", Fit::kRight},
                   {"was", Fit::kRight},
                   {"at", Fit::kRight},
                   {"curve"},
                   {"verdict"},
                   {"check"},
                   {"samples", Fit::kRight}},
                  rows);
  }

  static std::string earlier_gain(const RankedTarget& target) {
    if (!target.before) return target.untried_before ? "?" : "new";
    return target.before->best_gain.interval ? percent(target.before->best_gain.value, 1) : "?";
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
      if (!finding.percentiles || !finding.doubt.empty()) continue;
      const std::size_t step = telling_step(finding.percentiles->front());
      if (!finding.percentiles->front()[step].gain.interval) continue;
      rows.push_back({{std::to_string(rank + 1)},
                      {names_(finding.target)},
                      {percent(finding.percentiles->front()[step].speedup)}});
      for (const analysis::Curve& curve : *finding.percentiles)
        rows.back().push_back({curve.empty() ? "unknown under open load" : gain_text(curve[step].gain)});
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
      const analysis::GoneTarget& finding = point.before->gone[i];
      if (finding.verdict != Verdict::kGain || finding.untried_now) continue;
      list += fmt::format("{} {} ({})", list.empty() ? "" : ",", names_.title(finding.target),
                          percent(finding.best_gain.value, 1));
    }
    if (list.empty()) return;
    layout_.paragraph("Gains in the baseline that have no counterpart now:" + list + ".");
    layout_.blank_line();
  }

  void print_other_kinds() {
    std::string others;
    for (const profile::TargetKind other : report_.kinds) {
      if (other != report_.by) others += fmt::format("{}--by {}", others.empty() ? "" : ", ", profile::name_of(other));
    }
    if (!others.empty())
      layout_.paragraph("There is more to see with `causal report` and " + others + '.', Tone::kFaint);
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
    layout_.table({place_column(), {"function", Fit::kName}, {"samples", Fit::kRight}}, rows);
    layout_.blank_line();
  }

  const analysis::Report& report_;
  const TextStyle& style_;
  ShortNames names_;
  Layout layout_;
};

}  // namespace

std::string to_text(const analysis::Report& report, const TextStyle& style) {
  return Printer(one_target_for_a_chain(report), style).print();
}

}  // namespace causal::report
