#include "run/slowdown_recorder.h"

#include "run/recorder.h"

namespace causal::run {
namespace {

using profile::Mark;

}  // namespace

SlowdownRecorder::SlowdownRecorder(Recorder& recorder, Subject& subject, const Options& options, std::uint64_t seed)
    : recorder_(recorder),
      subject_(subject),
      options_(options),
      planner_(options, subject.targets(), recorder.recording(), seed) {}

// Latency is far from linear in a slowdown, and one that fills a queue would spoil the slices after it. But under load
// from outside, nothing else tells whether the throughput follows the program's speed at all.
bool SlowdownRecorder::is_due(std::size_t pace, Duration elapsed) {
  const Meter& meter = subject_.meter();
  const bool is_wanted = recorder_.has_outside_load() ? !meter[pace].is_latency && options_.speedups != std::vector{0.0}
                                                      : options_.slows() && !meter.has_latency();
  if (!is_wanted || meter[pace].is_paced) return false;
  return taken_ < scaled(elapsed, recorder_.only_slows() ? tuning::kShareOfSlowdownsAlone
                                                         : planner_.share_of_time(meter[pace].name));
}

bool SlowdownRecorder::run(std::size_t pace) {
  const std::string point = subject_.meter()[pace].name;
  const Instant start = subject_.now();
  const Duration elapsed = start - recorder_.began();
  Spell spell{.dose = std::min(planner_.dose(point), std::max(recorder_.largest_dose(pace), 0.01))};
  const bool has_time = elapsed + 2 * tuning::spell_length(elapsed) < options_.time_limit.value_or(Duration::max());
  const bool has_room = !options_.budget && recorder_.largest_dose(pace) >= tuning::kLeastDoseOfSpell;
  if (elapsed >= tuning::kTimeBeforeSpells && has_time && has_room) spell.pattern = plan_spell();
  bool goes_on = true;
  if (spell.pattern.empty()) {
    goes_on = run_pair(pace, spell);
  } else {
    spell = {spell.pattern, std::max(spell.dose, tuning::kLeastDoseOfSpell), recorder_.begin_block(),
             tuning::spell_length(elapsed)};
    goes_on = run_spell(pace, spell);
    spell.pattern = opposite_of(spell.pattern);
    goes_on = goes_on && run_spell(pace, spell);
    in_spells_ += subject_.now() - start;
  }
  taken_ += subject_.now() - start;
  return goes_on;
}

// Stalls are what spells look for, so one must be long to count as the point's end.
bool SlowdownRecorder::still_comes(std::size_t point) const {
  return subject_.now() < subject_.meter()[point].last_visit + tuning::kLongestStallInSpell;
}

// A spell measures all the points, and one that is fast may never set the pace.
Pattern SlowdownRecorder::plan_spell() {
  const Meter& meter = subject_.meter();
  for (std::size_t tries = 0; tries < meter.size(); ++tries) {
    point_of_spell_ = (point_of_spell_ + 1) % meter.size();
    if (!meter.is_live(point_of_spell_, subject_.now())) continue;
    Pattern spell = planner_.plan_spell(meter[point_of_spell_].name, ratio(in_spells_, taken_ + 1ns));
    if (!spell.empty()) return spell;
  }
  return {};
}

// Its threads keep their choice while pairs go on. It is measured in plain real time, with every stall.
bool SlowdownRecorder::run_spell(std::size_t pace, const Spell& spell) {
  const Meter& meter = subject_.meter();
  Recording& recording = recorder_.recording();
  const auto hold_ups = [&] {
    return recording.slices_with(Mark::kInterrupted) + recording.slices_with(Mark::kThrottled);
  };
  const Duration lead_in = scaled(spell.length, tuning::kLeadInOfSpell);
  if (!run_pairs(pace, spell, lead_in)) return false;
  const Instant start = subject_.now();
  const unsigned hold_ups_before = hold_ups();
  std::vector<std::uint64_t> before(meter.size());
  for (std::size_t point = 0; point < before.size(); ++point) before[point] = meter[point].visits;
  if (!run_pairs(pace, spell, spell.length - lead_in)) return false;
  const Duration duration = subject_.now() - start;
  std::vector<profile::Throughput> points;
  for (std::size_t point = 0; point < before.size(); ++point) {
    if (meter[point].visits > before[point] && !meter[point].is_latency && still_comes(point))
      points.push_back({meter[point].name, meter[point].visits - before[point], duration});
  }
  if (duration > 0ns) {
    recording.write({spell.dose, spell.pattern, true, start - recorder_.began(), duration, spell.block}, points,
                    hold_ups() != hold_ups_before ? Mark::kInterrupted : Mark::kNone);
  }
  return true;
}

// Ends early if the point stops coming, or the recorder has let go.
bool SlowdownRecorder::run_pairs(std::size_t pace, const Spell& spell, Duration time) {
  const Instant end = subject_.now() + time;
  while (subject_.now() < end && still_comes(pace) && !recorder_.has_let_go()) {
    if (!run_pair(pace, spell)) return false;
  }
  return true;
}

bool SlowdownRecorder::run_pair(std::size_t pace, const Spell& spell) {
  const Meter& meter = subject_.meter();
  const Pattern own = planner_.plan(meter[pace].name, spell.pattern);
  if (own.empty()) return recorder_.poll(subject_.now() + tuning::kIdlePoll);
  const std::uint32_t block = recorder_.begin_block();
  for (Pattern pattern : {own, opposite_of(own)}) {
    pattern.insert(pattern.begin(), spell.pattern.begin(), spell.pattern.end());
    std::vector<Dose> doses;
    doses.reserve(pattern.size());
    for (const auto& [target, is_slowed] : pattern) doses.push_back({target, is_slowed ? -spell.dose : 0});
    const auto [start, ending, readings, goes_on] = recorder_.measure(pace, std::move(doses));
    if (!goes_on && readings.empty()) return false;  // It was cut short.

    profile::Slowdown slowdown{spell.dose,
                               std::move(pattern),
                               false,
                               start - recorder_.began(),
                               std::max(subject_.now() - start, 1ns),
                               block,
                               recorder_.tempo().doublings()};
    if (!readings.empty())
      slowdown.held = spell.dose * ratio(readings.front().target_time, readings.front().virtual_time);
    std::vector<profile::Throughput> points;
    for (const Reading& reading : readings) {
      if (!reading.latency) points.push_back({meter[reading.point].name, reading.visits, reading.virtual_time});
    }
    const Mark mark = recorder_.mark_of(ending, readings);
    recorder_.recording().write(std::move(slowdown), points, mark);
    if (!goes_on || !recorder_.rest_after(mark)) return false;
  }
  return true;
}

}  // namespace causal::run
