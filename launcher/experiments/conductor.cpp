#include "experiments/conductor.h"

#include <cmath>

#include "cli/error.h"

namespace causal::experiments {
namespace {

constexpr int kRunsPerBaseline = 3;
constexpr Duration kIdlePoll = 5ms;
constexpr Duration kRefreshInterval = 60ms;
// A point is measured in a slice that is paced by another only if a few of its visits fit.
constexpr int kLeastVisits = 3;

}  // namespace

Conductor::Conductor(Laboratory& laboratory, Supervisor& supervisor, std::int64_t runs)
    : lab_(laboratory), supervisor_(supervisor), runs_(runs), tempo_(!laboratory.question.fixed.empty()) {
  if (runs > 1) input_.emplace();
}

process::Exit Conductor::conduct(process::Launch launch) {
  for (std::int64_t run = 1;; ++run) {
    if (input_) launch.input = input_->begin_run();
    if (lab_.question.end_to_end) {
      run_whole(launch);
    } else {
      lab_.begin_slice(std::nullopt);
      supervisor_.start(launch);
      run_slices();
    }
    const process::Exit exit = supervisor_.finish();
    if (run == runs_ || supervisor_.is_over() || has_failed(exit)) return exit;
    input_->end_run();
    first_code_ = exit.code;
  }
}

// A run that ends otherwise than the first did has not done the same work. The highest codes are a shell's, for a
// command that crashed or could not be started.
bool Conductor::has_failed(const process::Exit& exit) const {
  return exit.signal != 0 || exit.code >= exit_status::kNotExecutable || exit.code != first_code_.value_or(exit.code);
}

// The point that has been measured least, so that slow and fast ones share the run's time.
std::optional<std::size_t> Conductor::choose_pace() {
  std::optional<std::size_t> pace;
  if (lab_.session.orders().finished.get()) return pace;
  Duration most_served{};
  for (const auto& [point, served] : served_) most_served = std::max(most_served, served);
  for (std::size_t point = 0; point < lab_.meter.size(); ++point) {
    if (!lab_.meter.is_live(point, now())) continue;
    const Duration served = served_.try_emplace(point, most_served).first->second;
    if (!pace || served < served_[*pace]) pace = point;
  }
  return pace;
}

void Conductor::run_slices() {
  const Instant started = now();
  lab_.is_recording = lab_.question.warmup == 0ns;
  while (now() < started + lab_.question.warmup) {
    if (!supervisor_.wait_until(started + lab_.question.warmup)) return;
  }
  lab_.is_recording = true;
  Duration last_interval{};  // Of the point that paced the last baseline.
  for (Instant idle_since = started;;) {
    const std::optional<std::size_t> pace = choose_pace();
    if (pace && !next_) next_ = lab_.choose(*pace);
    if (!pace || !next_) {
      last_interval = 0ns;
      lab_.meter.begin_slice(Instant::max());
      if (!supervisor_.wait_until(now() + std::max(kIdlePoll, (now() - idle_since) / 10))) return;
      continue;
    }
    supervisor_.set_pace(*pace, tempo_.is_unsettled());
    // A baseline that was paced by a faster point has not measured this one.
    if (lab_.meter[*pace].interval > 2 * last_interval && !run_slice(*pace, std::nullopt)) return;
    // The smaller speedup goes first, since a queue that a larger one filled would drain slowly under it.
    std::vector<Choice> choices{*next_};
    if (const std::optional<Choice> second = lab_.choose(*pace)) choices.push_back(*second);
    if (choices.back().speedup < choices.front().speedup) std::swap(choices.front(), choices.back());
    for (const Choice& choice : choices) {
      last_target_ = choice.target;
      if (!run_slice(*pace, choice)) return;
    }
    next_ = lab_.choose(*pace);
    if (!run_slice(*pace, std::nullopt)) return;
    if (tempo_.wants_second_baseline() && !run_slice(*pace, std::nullopt)) return;
    last_interval = lab_.meter[*pace].interval;
    idle_since = now();
  }
}

// Gives up on a point that has stopped coming. The world may stand still for most of a slice, hence the patience.
template <class Condition>
bool Conductor::wait_for_visit(std::size_t pace, Instant from, Condition is_there) {
  const Duration interval = lab_.meter[pace].interval;
  const Instant give_up = from + 20 * interval + 200ms;
  const Duration poll = std::max<Duration>(interval / 16, std::min<Duration>(interval / 2, 2ms) + 300us);
  Instant next_refresh = now() + kRefreshInterval;
  for (Instant wake = from + std::min(interval, poll); now() < from || (!is_there() && now() < give_up);
       wake = std::max(from, now() + poll)) {
    if (!supervisor_.wait_until(wake)) return false;
    if (lab_.session.is_slice_abandoned()) break;
    if (now() < next_refresh) continue;
    lab_.refresh_slice();
    next_refresh = now() + kRefreshInterval;
  }
  return true;
}

bool Conductor::run_slice(std::size_t pace, const std::optional<Choice>& choice) {
  Meter& meter = lab_.meter;
  const SliceLength length = tempo_.length(now() - supervisor_.began(), meter[pace].interval, meter[pace].latency);
  std::vector<std::size_t> points{pace};
  for (std::size_t point = 0; point < meter.size(); ++point) {
    const bool fits = kLeastVisits * meter[point].interval <= std::max(length.window, meter[pace].interval);
    if (point != pace && fits && meter.is_live(point, now())) points.push_back(point);
  }
  supervisor_.take_disturbed();
  const Duration stopped_before = lab_.session.ledger().clock.stopped();
  const std::uint64_t throttlings = lab_.session.quota().throttlings();
  lab_.begin_slice(choice);
  const Instant opens = lab_.slice_start + length.lead_in;
  const Instant closes = opens + length.window;
  meter.begin_slice(opens);

  bool goes_on = true;
  if (meter.has_latency()) {
    goes_on = wait_for_visit(pace, opens, [&] { return !meter.stamps(pace).empty(); });
    meter.open_latencies();
  }
  goes_on = goes_on && wait_for_visit(pace, closes, [&] { return meter.has_closed(pace, closes); });
  const Duration real = now() - lab_.slice_start;
  if (choice) {
    const double stopped = static_cast<double>(lab_.session.ledger().clock.stopped().count()) -
                           static_cast<double>(stopped_before.count());
    lab_.scheduler.ran(*choice, std::clamp(stopped / static_cast<double>(real.count()), 0.0, 1.0));
  }
  for (const std::size_t point : points) served_[point] += real;
  if (supervisor_.take_disturbed()) return goes_on;

  std::vector<Reading> readings;
  for (const std::size_t point : meter.has_closed(pace, closes) ? points : std::vector<std::size_t>{}) {
    // A slow pace keeps the slice going, and faster points may as well use all of it.
    if (std::optional<Reading> reading =
            meter.read(point, point == pace ? closes : std::max(closes, meter[pace].last_visit)))
      readings.push_back(std::move(*reading));
  }
  const Reading* paced = readings.empty() ? nullptr : &readings.front();
  const profile::Mark mark = judge(paced, choice, throttlings);
  supervisor_.count_slice(mark);
  if (paced != nullptr &&
      (choice || mark != profile::Mark::kNone || tempo_.accepts_baseline(paced->point, paced->cost, paced->drift)))
    record(readings, choice, mark);
  return goes_on && (mark != profile::Mark::kOverrun || back_off());
}

profile::Mark Conductor::judge(const Reading* reading, const std::optional<Choice>& choice,
                               std::uint64_t throttlings_before) {
  const bool is_throttled = lab_.session.quota().throttlings() != throttlings_before;
  const bool is_too_slow =
      !is_throttled && choice && reading != nullptr && lab_.guard.is_too_slow(reading->point, reading->cost);
  if (is_too_slow || lab_.session.is_slice_abandoned()) {
    lab_.scheduler.overran();
    return profile::Mark::kOverrun;
  }
  if (is_throttled) return profile::Mark::kThrottled;
  if (choice) {
    lab_.guard.went_well();
  } else if (reading != nullptr) {
    lab_.guard.measured_baseline(reading->point, reading->cost);
  }
  return profile::Mark::kNone;
}

bool Conductor::back_off() {
  lab_.begin_slice(std::nullopt);
  lab_.session.abandon_slice();
  lab_.meter.begin_slice(Instant::max());
  for (const Instant end = now() + lab_.guard.back_off(); now() < end;) {
    if (!supervisor_.wait_until(end)) return false;
  }
  return true;
}

// The run's point is its own end. A single run must guess, as Coz does; repeated runs alternate as slices do.
void Conductor::run_whole(const process::Launch& launch) {
  const bool is_only_run = runs_ == 1;
  constexpr std::size_t kPoint = session::Points::kCapacity;
  supervisor_.set_pace(kPoint, false);
  const bool was_given_speedup = lab_.question.speedups.size() == 1;
  const bool is_baseline =
      is_only_run ? !was_given_speedup && std::random_device()() % 2 == 0 : whole_runs_++ % kRunsPerBaseline == 0;
  lab_.is_recording = now() - supervisor_.began() >= lab_.question.warmup || is_only_run;
  std::optional<Choice> choice = is_baseline ? std::nullopt : lab_.choose(kPoint);
  lab_.begin_slice(choice);
  const delay::WorldClock& clock = lab_.session.ledger().clock;
  const Duration stopped_before = clock.stopped();
  const Duration target_time_before = clock.target_time();
  const std::uint64_t throttlings = lab_.session.quota().throttlings();
  const Instant started = now();
  supervisor_.start(launch);
  while (supervisor_.wait_until(now() + (choice || is_baseline ? std::max(kIdlePoll, (now() - started) / 4) : 1ms))) {
    if (choice) {
      lab_.refresh_slice();
    } else if (!is_baseline && (choice = lab_.choose(kPoint))) {
      lab_.begin_slice(choice);
    }
  }
  if (!choice) next_ = lab_.choose(kPoint);
  if (choice) last_target_ = choice->target;
  const bool had_input_ready = !input_ || supervisor_.is_over() || input_->end_run();
  if (!had_input_ready && is_baseline) --whole_runs_;
  if (supervisor_.is_over() || supervisor_.take_disturbed() || !lab_.is_recording || !had_input_ready) return;
  const Duration real = supervisor_.ended() - started;
  const auto gain_of = [&](Duration after, Duration before) {
    return after >= before && before >= 0ns ? after - before : 0ns;
  };
  const Duration virtual_time = real - gain_of(clock.stopped(), stopped_before);
  if (virtual_time <= 0ns) return;
  if (choice) lab_.scheduler.ran(*choice, 1 - ratio(virtual_time, real));
  lab_.slice_start = started;
  const Reading reading{kPoint,
                        real,
                        virtual_time,
                        gain_of(clock.target_time(), target_time_before),
                        1,
                        static_cast<double>(virtual_time.count())};
  const profile::Mark mark =
      has_failed(*supervisor_.exit()) ? profile::Mark::kFailed : judge(&reading, choice, throttlings);
  supervisor_.count_slice(mark);
  record({reading}, choice, mark);
}

void Conductor::record(const std::vector<Reading>& readings, const std::optional<Choice>& choice, profile::Mark mark) {
  // Coz's tools want a baseline for each line, so a baseline names the line that is tried next.
  const std::optional<TargetId> target = choice ? choice->target : next_ ? next_->target : last_target_;
  const Reading& first = readings.front();
  const double share_measured = std::min(ratio(first.real, now() - lab_.slice_start), 1.0);
  profile::Experiment experiment{.speedup = choice ? choice->speedup : 0,
                                 .start = lab_.slice_start - supervisor_.began(),
                                 .duration = first.virtual_time,
                                 .selected_samples = static_cast<std::uint64_t>(
                                     std::llround(static_cast<double>(lab_.selected_samples) * share_measured)),
                                 .selected_time = first.target_time,
                                 .mark = mark};
  std::set<std::string> names;
  for (const Reading& reading : readings) {
    if (mark == profile::Mark::kNone) learn(reading, choice);
    const std::string name = reading.point < lab_.meter.size() ? lab_.meter[reading.point].name : "end-to-end";
    names.insert(name);
    if (reading.latency) {
      experiment.latency.push_back(*reading.latency);
    } else {
      experiment.throughput.push_back({name, reading.visits, reading.virtual_time});
    }
  }
  if (experiment.speedup == 0 && mark == profile::Mark::kNone) lab_.book.keep_as_baseline(names);
  if (!target) return;
  experiment.selected = lab_.targets[*target];
  supervisor_.record(experiment);
}

void Conductor::learn(const Reading& reading, const std::optional<Choice>& choice) {
  const auto baseline = baselines_.find(reading.point);
  if (!choice || choice->speedup == 0) {
    if (baseline == baselines_.end()) {
      baselines_[reading.point] = reading.cost;
      return;
    }
    lab_.scheduler.baseline_changed(reading.point, reading.cost / baseline->second - 1);
    // A slice that the machine disturbed is only ever slower.
    baseline->second += (std::min(reading.cost, 1.3 * baseline->second) - baseline->second) * 0.6;
  } else if (baseline != baselines_.end()) {
    const double work = baseline->second * static_cast<double>(reading.visits);
    lab_.scheduler.measured(*choice, {reading.point, 1 - reading.cost / baseline->second,
                                      static_cast<double>(reading.target_time.count()) / work});
  }
}

}  // namespace causal::experiments
