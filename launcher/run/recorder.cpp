#include "run/recorder.h"

#include <cmath>
#include <utility>

#include "delay/tuning.h"

namespace causal::run {
namespace {

using profile::Mark;

// The point of a whole run is its own end.
constexpr std::size_t kEndOfRun = protocol::Points::kCapacity;
constexpr const char* kEndOfRunName = "end-to-end";

bool is_baseline(const Dose& dose) { return dose.speedup == 0; }

}  // namespace

Recorder::Recorder(Subject& subject, const Options& options, profile::Writer& writer, std::uint64_t seed)
    : subject_(subject),
      options_(options),
      recording_(writer, subject.targets()),
      planner_(options, subject.targets(), recording_, seed),
      slowdowns_(*this, subject, options, ~seed),
      stopping_rule_(options, subject.targets(), recording_),
      tempo_(!options.fixed.empty()),
      began_(subject.now()),
      polled_(began_) {
  if (!options.budget) return;
  budget_.emplace(*options.budget, began_);
  recording_.write(budget_->spending());
}

bool Recorder::poll(Instant until) {
  const Instant limit = options_.time_limit ? began_ + *options_.time_limit : Instant::max();
  const News news = subject_.poll(std::min(until, limit));
  const Instant time = subject_.now();
  const Duration elapsed = std::max(time - std::exchange(polled_, time) - news.away, 0ns);
  if (is_warm_) is_resting_ ? recording_.add_rest(elapsed) : recording_.add(news, elapsed);
  if (budget_) spend(news);
  is_abandoned_ = news.is_abandoned || is_over_budget_;
  has_outside_load_ = news.has_outside_load;
  if (on_news) on_news(news);
  if (time >= limit) stop();
  if (on_poll) on_poll();
  return news.goes_on && !has_stopped_;
}

bool Recorder::wait_until(Instant time) {
  while (subject_.now() < time) {
    if (!poll(time)) return false;
  }
  return true;
}

void Recorder::spend(const News& news) {
  const Meter& meter = subject_.meter();
  std::uint64_t visits = 0;
  for (std::size_t point = 0; point < meter.size(); ++point) {
    if (point == visits_spent_.size()) visits_spent_.push_back(meter[point].visits);
    const std::uint64_t before = std::exchange(visits_spent_[point], meter[point].visits);
    if (!meter[point].is_breakpoint && meter[point].visits > before) visits += meter[point].visits - before;
  }
  budget_->add({polled_, is_resting_, news.lost, visits});
  if (is_resting_ || is_over_budget_ || !budget_->is_at_limit()) return;
  is_over_budget_ = true;
  subject_.set_resting(true);
}

bool Recorder::keep_budget() {
  if (!budget_ || has_let_go_ || !(budget_->is_spent() || is_over_budget_)) return true;
  const Instant start = subject_.now();
  subject_.set_resting(is_resting_ = true);
  bool goes_on = true;
  while (goes_on && !budget_->has_room_for_burst()) goes_on = poll(subject_.now() + 50ms);
  is_resting_ = is_over_budget_ = false;
  subject_.meter().skip_rest(polled_ - start);
  subject_.set_resting(false);
  last_stopped_ = 0;
  // Each thread that is at work has woken by then.
  return goes_on && wait_until(subject_.now() + tuning::kRestingTick * 3 / 2);
}

void Recorder::flush() {
  recording_.flush();
  if (budget_) recording_.write(budget_->spending());
}

double Recorder::most_lost_in(int slices, std::size_t pace) {
  const Meter::Point& point = subject_.meter()[pace];
  const SliceLength length = tempo_.length(subject_.now() - began_, point);
  return budget_ ? budget_->most_lost_in(slices * (length.lead_in + length.window + 2 * point.interval)) : 1;
}

double Recorder::largest_dose(std::size_t pace) {
  const double spare = has_outside_load_ && utilisation_ < tuning::kSaturated ? 1 / utilisation_ - 1 : HUGE_VAL;
  return std::round(100 * std::min(spare, 2 * most_lost_in(2, pace))) / 100;
}

bool Recorder::only_slows() { return has_outside_load_ && options_.slows() && !subject_.meter().has_latency(); }

Block Recorder::plan_block(std::size_t pace) {
  const bool pauses_briefly = options_.longest_pause && recording_.busy_threads() > 1;
  planner_.limit_stopping(std::min(most_lost_in(3, pace), pauses_briefly ? tuning::kMostStoppedByShortPauses : 1));
  Block block = planner_.plan(paced_by_ = subject_.meter()[pace].name);
  if (only_slows()) std::erase_if(block, [](const Dose& dose) { return !is_baseline(dose); });
  return block;
}

bool Recorder::warm_up() {
  is_warm_ = false;
  const Instant end = subject_.now() + options_.warmup;
  bool goes_on = true;
  while (goes_on && subject_.now() < end) goes_on = poll(end) && keep_budget();
  is_warm_ = true;
  return goes_on;
}

void Recorder::let_go() {
  has_let_go_ = true;
  subject_.let_go();
}

// The point that has been measured least, so that slow and fast ones share the run's time.
std::optional<std::size_t> Recorder::choose_pace() {
  Meter& meter = subject_.meter();
  Duration most_served{};
  for (const auto& [point, served] : served_) most_served = std::max(most_served, served);
  std::optional<std::size_t> pace;
  std::vector<std::string> live;
  for (std::size_t point = 0; point < meter.size() && !has_let_go_; ++point) {
    if (!meter.is_live(point, subject_.now())) continue;
    live.push_back(meter[point].name);
    const Duration served = served_.try_emplace(point, most_served).first->second;
    if (!pace || served < served_[*pace]) pace = point;
  }
  if (pace && stopping_rule_.is_met(live)) stop();
  return has_stopped_ ? std::nullopt : pace;
}

void Recorder::record_blocks() {
  if (!warm_up()) return;
  Meter& meter = subject_.meter();
  Duration last_interval{};  // Of the point that paced the last block.
  for (Instant idle_since = subject_.now(); !has_stopped_;) {
    if (!keep_budget() || (before_block && !has_let_go_ && !before_block())) return;
    const std::optional<std::size_t> pace = choose_pace();
    const Instant start = subject_.now();
    const std::uint64_t visits = pace ? meter[*pace].visits : 0;
    // A point's first block has its baseline.
    if (pace && last_interval > 0ns && slowdowns_.is_due(*pace, in_blocks_)) {
      last_stopped_ = 0;
      if (!slowdowns_.run(*pace)) return;
      count_block(*pace, start, visits);
      continue;
    }
    Block block = pace ? plan_block(*pace) : Block{};
    if (!pace || block.empty()) {
      last_interval = 0ns;
      if (!has_stopped_ && !poll(subject_.now() + std::max(tuning::kIdlePoll, (subject_.now() - idle_since) / 10)))
        return;
      continue;
    }
    // A point that no recent baseline has measured may end before the block does.
    if (meter[*pace].interval > 2 * last_interval) std::stable_partition(block.begin(), block.end(), is_baseline);
    ++blocks_;
    for (const Dose& dose : block) {
      if (!is_over_budget_ && !run_slice(*pace, dose)) return;
    }
    last_interval = meter[*pace].interval;
    idle_since = subject_.now();
    count_block(*pace, start, visits);
  }
}

void Recorder::count_block(std::size_t pace, Instant start, std::uint64_t visits_before) {
  const Meter::Point& point = subject_.meter()[pace];
  in_blocks_ += subject_.now() - start;
  if (point.visits > visits_before)
    recording_.add_block(point.name, subject_.now() - start, point.visits - visits_before);
}

// Gives up on a point that has stopped coming. The world may stand still for most of a slice, hence the patience.
bool Recorder::wait_for_visit(std::size_t pace, Instant from, const std::function<bool()>& is_there) {
  const Duration interval = subject_.meter()[pace].interval;
  const Instant give_up = from + 20 * interval + 200ms;
  const Duration step = std::max<Duration>(interval / 16, std::min<Duration>(interval / 2, 2ms) + 300us);
  for (Instant wake = from + std::min(interval, step);
       !is_abandoned_ && (subject_.now() < from || (!is_there() && subject_.now() < give_up));
       wake = std::max(from, subject_.now() + step)) {
    if (!poll(wake)) return false;
  }
  return true;
}

// Where many threads work towards visits at once, a speedup first brings forward all that they have in hand, which
// looks like a gain. So lead-ins and windows last for whole rounds, in which each of them makes a visit. A speedup may
// put idle threads to work too. A slice's usual few visits cover the first two threads.
std::uint64_t Recorder::visits_in_round(std::size_t pace) {
  const auto visitors = static_cast<double>(subject_.meter().visitors(pace));
  const double others = std::min(visitors - 2, 2 * (recording_.busy_threads() - 2));
  return others < 1 ? 0 : static_cast<std::uint64_t>(others) + 2;
}

bool Recorder::wait_for_count(std::size_t pace, std::uint64_t visits) {
  const Meter& meter = subject_.meter();
  for (std::uint64_t seen = 0; meter[pace].stamped_visits < visits && meter[pace].stamped_visits != seen;) {
    seen = meter[pace].stamped_visits;
    if (!wait_for_visit(pace, subject_.now(), [&] { return meter[pace].stamped_visits != seen; })) return false;
  }
  return true;
}

Instant Recorder::begin(std::vector<Dose> doses) {
  subject_.begin(std::move(doses));
  recording_.begin_slice();
  is_abandoned_ = is_over_budget_;
  return subject_.now();
}

Recorder::Measured Recorder::measure(std::size_t pace, std::vector<Dose> doses) {
  Meter& meter = subject_.meter();
  const SliceLength length = tempo_.length(subject_.now() - began_, meter[pace]);
  std::vector<std::size_t> points{pace};
  for (std::size_t point = 0; point < meter.size(); ++point) {
    const bool fits = tuning::kLeastVisits * meter[point].interval <= std::max(length.window, meter[pace].interval);
    if (point != pace && fits && meter.is_live(point, subject_.now())) points.push_back(point);
  }
  const Instant start = begin(std::move(doses));
  const std::uint64_t round = visits_in_round(pace);
  bool goes_on = wait_for_count(pace, meter[pace].stamped_visits + tuning::kRoundsOfLeadIn * round);
  const Instant opens = std::max(start + length.lead_in, subject_.now());
  Instant closes = opens + length.window;
  meter.begin_slice(opens);
  if (meter.has_latency()) {
    goes_on = goes_on && wait_for_visit(pace, opens, [&] { return !meter.stamps(pace).empty(); });
    meter.open_latencies();
  }
  goes_on = goes_on && wait_for_visit(pace, closes, [&] { return meter.has_closed(pace, closes); });
  if (const auto& stamps = meter.stamps(pace); round > 0 && goes_on && meter.has_closed(pace, closes)) {
    const std::uint64_t rounds = (stamps.back().visits - stamps.front().visits) / round + 1;
    const std::uint64_t goal = stamps.front().visits + std::max<std::uint64_t>(rounds, tuning::kLeastVisits) * round;
    goes_on = wait_for_count(pace, goal);
    closes = std::find_if(stamps.begin(), stamps.end() - 1, [&](auto& stamp) { return stamp.visits >= goal; })->real;
  }

  std::vector<Reading> readings;
  for (const std::size_t point : points) {
    served_[point] += subject_.now() - start;
    // A slow pace keeps the slice going, and faster points may as well use all of it.
    const Instant until = point == pace ? closes : std::max(closes, meter[pace].last_visit);
    std::optional<Reading> reading = meter.has_closed(pace, closes) ? meter.read(point, until) : std::nullopt;
    if (reading) readings.push_back(std::move(*reading));
  }
  Ending ending = subject_.end();
  if (is_over_budget_) ending.mark = Mark::kBudget;
  meter.begin_slice(Instant::max());
  return {start, ending, std::move(readings), goes_on};
}

bool Recorder::run_slice(std::size_t pace, const Dose& dose) {
  const Duration rest = tempo_.length(subject_.now() - began_, subject_.meter()[pace]).rest;
  if (!is_baseline(dose) && last_stopped_ > 0 && !wait_until(subject_.now() + rest)) return false;
  const auto [start, ending, readings, goes_on] = measure(pace, {dose});
  if (!goes_on && readings.empty()) return false;  // It was cut short.

  const double stopped_before = last_stopped_;
  const Mark mark = write({dose, start}, ending, readings);
  if (is_baseline(dose) && mark == Mark::kNone && !readings.empty())
    tempo_.saw_baseline(readings.front(), stopped_before);
  return goes_on && ((is_baseline(dose) && mark == Mark::kNone) || rest_after(mark));
}

bool Recorder::rest_after(Mark mark) {
  if (mark == Mark::kNone) watchdog_.went_well();
  return mark != Mark::kOverrun || wait_until(subject_.now() + watchdog_.back_off());
}

void Recorder::record_whole_run(bool is_only_run, const std::function<void()>& start,
                                const std::function<std::optional<WholeRun>()>& finish) {
  paced_by_ = kEndOfRunName;
  is_warm_ = is_only_run || subject_.now() - began_ >= options_.warmup;
  // Nothing has been sampled before the first run, so it is its block's baseline.
  bool is_first = blocks_ == 0;
  if (!is_first && whole_runs_.empty()) ++blocks_, whole_runs_ = planner_.plan(paced_by_);
  Slice slice{is_first || whole_runs_.empty() ? Dose{} : whole_runs_.back()};
  slice.start = begin({slice.dose});
  bool awaits_target = is_only_run && (options_.speedups.size() == 1 || std::random_device()() % 2 == 0);
  const auto plan_experiments = [&] {
    whole_runs_ = planner_.plan(paced_by_);
    if (const auto baseline = std::ranges::find_if(whole_runs_, is_baseline); baseline != whole_runs_.end())
      whole_runs_.erase(baseline);
    return !whole_runs_.empty();
  };
  const auto find_target = [&] {
    if (!awaits_target || !plan_experiments()) return;
    subject_.begin({slice.dose = whole_runs_.back()});
    awaits_target = is_first = false;
  };
  find_target();
  start();
  while (poll(subject_.now() + (awaits_target ? 1ms : std::max(tuning::kIdlePoll, (subject_.now() - slice.start) / 4))))
    find_target();
  Ending ending = subject_.end();
  const std::optional<WholeRun> run = has_stopped_ ? std::nullopt : finish();
  if (!run || !is_warm_ || (is_first ? !plan_experiments() : whole_runs_.empty())) return;
  if (is_first) {
    slice.dose.target = whole_runs_.back().target;
    blocks_ = 1;
  } else {
    whole_runs_.pop_back();
  }
  if (run->mark != Mark::kNone) ending.mark = run->mark;
  const Duration real = run->ended - slice.start;
  const Duration virtual_time = real - ending.stopped;
  if (virtual_time <= 0ns) return;
  write(slice, ending, {{kEndOfRun, real, virtual_time, ending.target_time, 1, ratio(virtual_time, 1ns)}});
  if (stopping_rule_.is_met({paced_by_})) stop();
}

Mark Recorder::mark_of(const Ending& ending, const std::vector<Reading>& readings) const {
  const bool is_too_slow = !readings.empty() && watchdog_.is_too_slow(readings.front().point, readings.front().cost);
  return ending.mark == Mark::kNone && is_too_slow ? Mark::kOverrun : ending.mark;
}

Mark Recorder::write(const Slice& slice, const Ending& ending, const std::vector<Reading>& readings) {
  const Duration real = std::max(subject_.now() - slice.start, 1ns);
  const Reading whole{0, real, std::max(real - ending.stopped, 1ns), ending.target_time};
  const Reading& first = readings.empty() ? whole : readings.front();
  if (is_baseline(slice.dose) && ending.mark == Mark::kNone && !readings.empty())
    watchdog_.measured_baseline(first.point, first.cost);
  const Mark mark = mark_of(ending, readings);
  last_stopped_ = is_baseline(slice.dose) ? 0 : std::min(ratio(ending.stopped, real), 1.0);
  planner_.ran(slice.dose, last_stopped_);
  if (mark == Mark::kOverrun || (mark == Mark::kBudget && !is_baseline(slice.dose))) planner_.overran();

  const double samples =
      is_baseline(slice.dose) ? 0 : static_cast<double>(recording_.samples_in_slice(slice.dose.target));
  profile::Experiment experiment{
      .selected = subject_.targets()[slice.dose.target],
      .speedup = slice.dose.speedup,
      .start = slice.start - began_,
      .duration = first.virtual_time,
      .selected_samples = static_cast<std::uint64_t>(std::llround(samples * std::min(ratio(first.real, real), 1.0))),
      .selected_time = first.target_time,
      .block = blocks_,
      .doublings = tempo_.doublings(),
      .mark = mark};
  for (const Reading& reading : readings) {
    if (reading.latency) {
      experiment.latency.push_back(*reading.latency);
    } else {
      experiment.throughput.push_back(
          {reading.point == kEndOfRun ? kEndOfRunName : subject_.meter()[reading.point].name, reading.visits,
           reading.virtual_time, reading.is_paced ? reading.real : 0ns});
    }
  }
  recording_.write(experiment, slice.dose.target);
  if (on_slice) on_slice(experiment);
  return mark;
}

}  // namespace causal::run
