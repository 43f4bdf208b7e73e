#include "analysis/notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "analysis/tuning.h"
#include "profile/names.h"
#include "profile/target.h"

namespace causal::analysis {
namespace {

template <typename Predicate>
bool any_slice(const profile::Profile& profile, Predicate holds) {
  return std::any_of(profile.runs.begin(), profile.runs.end(),
                     [&](const profile::Run& run) { return std::any_of(run.slices.begin(), run.slices.end(), holds); });
}

std::string kind_diagnosis(const Report& report) {
  const std::string_view by = profile::name_of(report.by);
  const std::string_view present = profile::name_of(report.kinds.front());
  return fmt::format(
      "No {0} was sped up as a whole, and such a gain cannot be added up from others. "
      "Make those experiments with `causal run --by {0}`, or see what there is with --by {1}.",
      by, present);
}

bool says_why(const profile::Run& run) {
  const auto is_cause = [](const profile::Note& note) {
    return note.id != "sampler" && note.id != "timer-only" && note.id != "sanitizer" && note.id != "outside";
  };
  return !run.marked.empty() || std::any_of(run.notes.begin(), run.notes.end(), is_cause);
}

bool is_death(const profile::Note& note) { return note.id == "signal"; }
bool died(const profile::Run& run) { return std::any_of(run.notes.begin(), run.notes.end(), is_death); }

std::optional<std::string> diagnosis(const profile::Profile& profile, const Report& report) {
  const auto has_targets = [](const PointReport& point) { return !point.targets.empty(); };
  if (std::any_of(report.points.begin(), report.points.end(), has_targets)) return std::nullopt;
  if (profile.runs.empty()) return "The profile is empty. Fill it with `causal run --- PROGRAM`.";
  if (std::any_of(profile.runs.begin(), profile.runs.end(), died)) return std::nullopt;
  if (!any_slice(profile, [](const profile::Slice&) { return true; })) {
    // A run that stored notes has said why, and knew more than can be guessed from here.
    if (std::any_of(profile.runs.begin(), profile.runs.end(), says_why)) return std::nullopt;
    if (report.samples.empty()) {
      return "No experiment ran, and no sample fell in the scope. Build the program with -g, check --source-scope "
             "and --binary-scope, and let it run for a second or more.";
    }
    return "No experiment finished: the program ended too soon, or reached no progress point. Put COZ_PROGRESS where "
           "a unit of work ends, name such a line with --progress, or time whole runs with --end-to-end.";
  }
  if (!any_slice(profile, [](const profile::Slice& slice) { return !slice.measurements.empty(); })) {
    return "No progress point was reached during an experiment. Put COZ_PROGRESS where a unit of work ends, name such "
           "a line with --progress, or time whole runs with --end-to-end.";
  }
  const auto is_sliced = [](const profile::Run& run) { return run.slices.size() > 1; };
  const bool has_kind = std::find(report.kinds.begin(), report.kinds.end(), report.by) != report.kinds.end();
  if (!has_kind && !report.kinds.empty()) return kind_diagnosis(report);
  if (std::none_of(profile.runs.begin(), profile.runs.end(), is_sliced)) {
    return "Each run gave one experiment at most, and a prediction needs runs with a speedup and runs without. "
           "Repeat the program, as with `causal run --runs 20`.";
  }
  if (report.kinds.empty()) {
    return "Only baselines were measured. Run for longer or again, with a speedup other than 0.";
  }
  if (std::ranges::any_of(profile.runs, [](const profile::Run& run) { return run.spending.has_value(); }))
    return "Too few experiments fitted into the budget. Profile for longer, or raise --max-slowdown.";
  return "No speedup could be compared with a baseline. Run for longer, or choose a progress point that is reached "
         "more often.";
}

// A cause is a lower-case clause. It is left so if it opens with a path, an option or another name.
std::string as_sentences(const profile::Note& note, const std::string& extent) {
  std::string text = note.cause;
  const auto word_end = std::find_if(text.begin(), text.end(), [](unsigned char c) { return std::islower(c) == 0; });
  if (word_end != text.end() && *word_end == ' ') text[0] = static_cast<char>(std::toupper(text[0]));
  text += extent + (text.ends_with('.') ? "" : ".");
  if (!note.remedy.empty()) text += ' ' + note.remedy;
  std::replace(text.begin(), text.end(), '\n', ' ');
  return text;
}

// One for each id: the latest, with how many runs it concerns.
void add_stored_notes(const profile::Profile& profile, std::vector<std::string>& notes) {
  std::vector<std::pair<const profile::Note*, std::size_t>> latest;
  std::map<std::string_view, std::size_t> places;
  for (const profile::Run& run : profile.runs) {
    for (const profile::Note& note : run.notes) {
      const auto [place, added] = places.try_emplace(note.id, latest.size());
      if (added) latest.emplace_back();
      latest[place->second] = {&note, latest[place->second].second + 1};
    }
  }
  std::stable_partition(latest.begin(), latest.end(), [](const auto& entry) { return is_death(*entry.first); });
  const std::size_t runs = profile.runs.size();
  for (const auto& [note, count] : latest) {
    notes.push_back(as_sentences(*note, count < runs ? fmt::format(" (in {} of {} runs)", count, runs) : ""));
  }
}

std::string meaning_of_mark(const std::string& mark) {
  using profile::Mark;
  if (mark == profile::name_of(Mark::kOverrun)) return "pauses held the program up far more than was asked";
  if (mark == profile::name_of(Mark::kThrottled)) return "a CPU quota held the program back";
  if (mark == profile::name_of(Mark::kFailed)) return "the program crashed, or ended otherwise than the first time";
  if (mark == profile::name_of(Mark::kInterrupted)) return "the program or the profiler was stopped meanwhile";
  if (mark == profile::name_of(Mark::kBudget)) return "--max-slowdown or --max-pause cut them short";
  if (mark == profile::name_of(Mark::kRankMissing)) return "the launcher of some rank did not answer";
  return fmt::format("the run gave the mark \"{}\"", mark);
}

void add_marks(const profile::Profile& profile, std::vector<std::string>& notes) {
  std::map<std::string, std::size_t> marked;
  std::size_t all = 0;
  for (const profile::Run& run : profile.runs) {
    all += run.slices.size() + run.slowdowns.size();
    for (const auto& [mark, count] : run.marked) {
      marked[mark] += count;
      all += count;
    }
  }
  for (const auto& [mark, count] : marked) {
    notes.push_back(fmt::format("{} of {} experiments {} left out, since {}.", count, all, count == 1 ? "is" : "are",
                                meaning_of_mark(mark)));
  }
}

}  // namespace

void note_point(const PointReport& point, const Series& series, double stalled_share, std::size_t doubted_runs,
                std::vector<std::string>& notes) {
  const std::string name = '"' + point.point.name + '"' + (point.host ? " on " + *point.host : "");
  const auto any = [&](auto holds) { return std::any_of(series.begin(), series.end(), holds); };
  if (!any([](const Observation& one) { return one.seen->work > 0; })) {
    notes.push_back(fmt::format("{} was never reached during an experiment. Move it to where work ends.", name));
  } else if (!point.baseline && mostly_compared_across_runs(series)) {
    notes.push_back(
        fmt::format("{} has no baseline to compare with. Run again without --fixed-speedup, or add a run "
                    "with --fixed-speedup 0 to the same file.",
                    name));
  } else if (mostly_compared_across_runs(series)) {
    notes.push_back(
        fmt::format("Most speedups of {} are compared with other runs, so the intervals are widened for "
                    "drift between runs. Use --speedups 0,N to measure both in one.",
                    name));
  }
  if (doubted_runs > 0) {
    notes.push_back(fmt::format("{} is judged by the runs that raised no doubt: {} left out.", name,
                                doubted_runs == 1 ? "1 other is" : fmt::format("{} others are", doubted_runs)));
  }
  if (stalled_share >= tuning::kNotableStalls && !point.targets.empty()) {
    notes.push_back(
        fmt::format("Rare stalls took {:.0f}% of the time of {} and were left out as noise. If the program "
                    "stalls by itself, its gains are smaller by that share.",
                    stalled_share * 100, name));
  }
}

void note_profile(const profile::Profile& profile, Report& report) {
  std::vector<std::string> notes;
  if (std::optional<std::string> cause = diagnosis(profile, report)) notes.push_back(std::move(*cause));
  add_stored_notes(profile, notes);
  add_marks(profile, notes);
  notes.insert(notes.end(), profile.notes.begin(), profile.notes.end());
  report.notes.insert(report.notes.begin(), notes.begin(), notes.end());
}

}  // namespace causal::analysis
