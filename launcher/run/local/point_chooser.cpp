#include "run/local/point_chooser.h"

#include <fmt/format.h>

#include "symbols/executable.h"

namespace causal::run {
namespace {

// A point that stays away for less than this has only stalled.
constexpr Duration kLongestStall = 2s;
constexpr Duration kTimeBetweenLooks = 50ms;
constexpr std::size_t kMostChosen = 16;

profile::Note note_of_choice(const PlaceTrial& trial) {
  const std::string stands_in = trial.stands_in_for.empty() ? "" : ", within " + trial.stands_in_for;
  return {
      "chosen " + trial.place.name,
      fmt::format("there is no progress point, so {} was chosen: it is reached {:.0f} times a second{}",
                  trial.place.name, trial.visits_per_second, stands_in),
      "If its visits do not follow the work that you care about, name another with -p. `causal points` lists some."};
}

}  // namespace

PointChooser::PointChooser(LocalProgram& program, Recorder& recorder, Monitor& monitor)
    : program_(program), recorder_(recorder), monitor_(monitor) {
  recorder.before_block = [this] { return has_retired_ || choose_if_needed(); };
}

bool PointChooser::meter_has_own_points() const {
  for (std::size_t point = 0; point < program_.meter().size(); ++point) {
    if (!program_.meter()[point].is_trial() && !points_.contains(point)) return true;
  }
  return false;
}

// They may be reached only in a later phase.
bool PointChooser::binaries_have_own_points() {
  return std::ranges::any_of(program_.places().binaries(), [&](const OpenBinary* file) {
    return file->in_scope && file->is_readable() && inspected_.insert(file).second &&
           symbols::uses_progress_points(*file->elf);
  });
}

bool PointChooser::is_any_reached(Instant time) const {
  return std::ranges::any_of(points_, [&](std::size_t point) {
    return point >= program_.meter().size() || program_.meter().is_live(point, time);
  });
}

// An earlier phase may come again, so its point is counted too while there are registers for it.
void PointChooser::count_latest() {
  for (auto trial = chosen_.rbegin(); trial != chosen_.rend(); ++trial) {
    if (trial->addresses.size() <= program_.breakpoints().free_registers())
      points_.insert(program_.breakpoints().count_visits(trial->place.name, trial->addresses));
  }
}

void PointChooser::start_over(Instant time) {
  recent_.emplace(recorder_.recording().stacks());
  since_ = time;
}

bool PointChooser::choose_if_needed() {
  const Instant time = real_time();
  const auto stop_counting = [&] {
    for (const std::size_t point : points_) program_.breakpoints().stop_counting(point);
  };
  if (meter_has_own_points()) has_retired_ = true, stop_counting();
  if (has_retired_ || is_any_reached(time)) recent_.reset();
  if (has_retired_ || is_any_reached(time) || time < next_look_) return true;
  next_look_ = time + kTimeBetweenLooks;
  if (!recent_) start_over(time);
  const Duration least = std::max(patience_, chosen_.empty() ? 0ns : kLongestStall);
  if (time - since_ < least || !is_ready_for_survey(*recent_, time - since_)) return true;
  has_retired_ = chosen_.size() == kMostChosen || binaries_have_own_points() || !program_.breakpoints().is_available();
  if (has_retired_) return true;

  stop_counting();
  const Survey survey = survey_points(program_, recorder_, *recent_, SurveyDepth::kFirstGood);
  patience_ = survey.fit.empty() ? std::max(2 * patience_, kLongestStall) : 0ns;
  const auto is_best = [&](const PlaceTrial& trial) { return trial.place.name == survey.fit.front().place.name; };
  if (!survey.fit.empty() && !meter_has_own_points()) {
    if (std::erase_if(chosen_, is_best) == 0) monitor_.tell(note_of_choice(survey.fit.front()));
    chosen_.push_back(survey.fit.front());
    const Instant seen_since = std::max(since_, time - kLongestStall);
    recorder_.recording().write({chosen_.back().place.name, seen_since - recorder_.began(), real_time() - seen_since});
  }
  count_latest();
  start_over(real_time());
  return survey.goes_on;
}

}  // namespace causal::run
