#include "report/checks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace causal::report {
namespace {

using analysis::Check;
using analysis::Lag;

constexpr std::size_t kMostReasons = 3;
constexpr std::size_t kMostTies = 2;

// What its slope promises at the speedup that its gain is stated for.
analysis::Bounded by_slope(const analysis::Finding& finding) {
  const analysis::Bounded slope = finding.slowdown.value_or(analysis::Bounded{});
  const analysis::Interval ends = slope.interval.value_or(analysis::Interval{});
  const double speedup = finding.best_speedup;
  return {slope.value * speedup, analysis::Interval{ends.low * speedup, ends.high * speedup}};
}

std::string waiter_clause(const analysis::Reason& reason, const ShortNames& names) {
  if (!reason.waiter) return "no other thread was seen to wait for it";
  const profile::WaitPlace& place = *reason.waiter;
  return fmt::format("{} waits for it{}{}{}",
                     place.thread == reason.thread ? "another such thread" : "thread " + place.thread,
                     place.call.empty() ? "" : " in " + place.call,
                     place.location.empty() ? "" : " at " + names({.location = place.location}),
                     place.text.empty() ? "" : " (" + place.text + ')');
}

// A file's or a function's name keeps its case.
std::string subject_of(const profile::Target& target, const ShortNames& names) {
  const std::string title = names.title(target);
  return title.starts_with("the ") ? 'T' + title.substr(1) : title;
}

std::string limit_name(const analysis::Reason& reason, const ShortNames& names) {
  return reason.next_limit ? names.title(*reason.next_limit) : reason.waiter ? "thread " + reason.waiter->thread : "";
}

std::string lag_sentence(const Lag& lag) {
  const std::string spell = duration(static_cast<double>(lag.spell.count()));
  if (lag.state == Lag::State::kFound) {
    return fmt::format(
        "Thread {} matters late: over {}, its slope grows by {}. Its gains allow for that, but "
        "may level off sooner than is shown.",
        lag.name, spell, gain_text(lag.late_slope));
  }
  if (lag.state == Lag::State::kRuledOut)
    return fmt::format("Thread {} falls behind when it is slowed, but that had no effect within {}.", lag.name, spell);
  return fmt::format(
      "Thread {} may matter only seconds later, as a compaction does. {} Run for longer to tell.", lag.name,
      lag.adds_to_gains() ? "That is likely, and the gains allow for it." : "Its intervals allow for that.");
}

std::string ranks_sentence(const std::vector<analysis::RankSlope>& ranks, const std::string& subject) {
  constexpr std::size_t kMostNamed = 4;
  constexpr double kMostOfSlope = 0.7;
  if (ranks.size() == 1) return fmt::format("{} runs on {} alone.", subject, ranks.front().name);
  double whole = 0;
  for (const analysis::RankSlope& rank : ranks) whole += rank.slope.value;
  double named = 0;
  std::vector<std::string> names;
  for (const analysis::RankSlope& rank : ranks) {
    if (names.size() == kMostNamed || !rank.slope.interval || rank.slope.interval->low <= 0) break;
    named += rank.slope.value;
    names.push_back(fmt::format("{} (slope {})", rank.name, gain_text(rank.slope)));
  }
  if (names.empty() || named < kMostOfSlope * whole)
    return subject + " must be faster on all the ranks that run it: no few of them stand out.";
  return fmt::format("{} gains on {}.", subject, fmt::join(names, " and "));
}

}  // namespace

void print_ranks(Layout& layout, const analysis::PointReport& point, const std::vector<std::size_t>& rows,
                 const ShortNames& names) {
  std::size_t said = 0;
  for (const std::size_t row : rows) {
    const analysis::RankedTarget& target = point.targets[row];
    if (target.ranks.empty() || target.verdict != analysis::Verdict::kGain || said++ >= kMostReasons) continue;
    layout.paragraph(ranks_sentence(target.ranks, subject_of(target.target, names)));
  }
}

Cell check_cell(const analysis::Finding& finding) {
  if (!finding.doubt.empty() || (finding.check == Check::kAtMost && finding.verdict == analysis::Verdict::kNoGain))
    return {};
  switch (finding.check) {
    case Check::kConfirmed: return {"confirmed"};
    case Check::kAtMost: return {"at most " + percent(by_slope(finding).value)};
    case Check::kTied: return {"tied"};
    case Check::kDisputed: return {"disputed"};
    default: return {};
  }
}

void print_check(Layout& layout, const analysis::Finding& finding) {
  if (!finding.slowdown) return;
  if (!finding.speedups || finding.check == Check::kNone) return layout.paragraph("That is not confirmed.");
  const std::string both =
      fmt::format("really slowing it says {}, and {} {}", gain_text(by_slope(finding)),
                  finding.speedups->is_relative ? "slowing all the rest says" : "virtual speedups say",
                  gain_text(finding.speedups->gain));
  if (finding.check == Check::kConfirmed) return layout.paragraph(fmt::format("Confirmed: {}.", both));
  layout.paragraph(fmt::format("Not confirmed: {}. {}", both,
                               finding.check == Check::kDisputed
                                   ? "Pauses may have changed the program, so the first counts more."
                                   : "The first is the most that it can gain."));
}

void print_reasons(Layout& layout, const analysis::PointReport& point, const std::vector<std::size_t>& rows,
                   const ShortNames& names) {
  std::set<std::string> said;
  for (const std::size_t rank : rows) {
    const analysis::RankedTarget& target = point.targets[rank];
    if (!target.reason || target.check == Check::kTied || !(target.reason->waiter || rank == 0)) continue;
    const std::string limit =
        target.levels_off_at || target.check == Check::kAtMost ? limit_name(*target.reason, names) : "";
    const std::string reason =
        fmt::format("runs in thread {}, and {}.{}", target.reason->thread, waiter_clause(*target.reason, names),
                    limit.empty() ? "" : " The next limit is " + limit + '.');
    if (said.insert(reason).second) layout.paragraph(subject_of(target.target, names) + ' ' + reason);
    if (said.size() == kMostReasons) break;
  }
  std::set<std::string> named;
  std::size_t ties = 0;
  for (const analysis::RankedTarget& target : point.targets) {
    if (!target.reason || target.check != Check::kTied || !target.doubt.empty() || ties == kMostTies) continue;
    const std::string other = limit_name(*target.reason, names);
    if (!named.insert(names.title(target.target)).second) continue;
    named.insert(other);
    ++ties;
    layout.paragraph(fmt::format(
        "{} ties with {}: slowing it costs, but speeding it up alone gains nothing. Try both with --together.",
        subject_of(target.target, names), other.empty() ? "another path" : other));
  }
}

void print_whole(Layout& layout, const analysis::PointReport& point) {
  for (const Lag& lag : point.lags) {
    if (lag.falls_behind) layout.paragraph(lag_sentence(lag));
  }
  if (point.sum && !point.sum->passes) {
    layout.paragraph(
        fmt::format("The slopes from real slowdowns add up to {}, and not to 100%, so their verdicts are "
                    "withheld. What is shown is from {} alone, and is not confirmed.",
                    gain_text(point.sum->sum), point.control ? "slowing all the rest" : "virtual speedups"));
  }
  std::string text = point.sum && point.sum->passes ? "All slopes add up to " + gain_text(point.sum->sum) + ". " : "";
  if (point.control) text += "Slowing every rank cost " + gain_text(point.control->ratio) + " of its dose. ";
  if (point.slowed_by && !point.budget)
    text += "The experiments cost the program " + percent(*point.slowed_by) + " of its speed.";
  if (!text.empty()) layout.paragraph(text, Tone::kFaint);
}

}  // namespace causal::report
