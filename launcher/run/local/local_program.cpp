#include "run/local/local_program.h"

#include <thread>

#include "base/error.h"
#include "base/files/small_file.h"
#include "profile/source_hash.h"

namespace causal::run {
namespace {

constexpr Duration kLongestTick = 10ms;
// Before the program's first thread needs perf events, but not for a program that ends at once.
constexpr Duration kTimeBeforeWarming = 2ms;

// Often enough for the stamps, and for the samples of every core.
Duration longest_sleep() {
  static const Duration sleep = std::min<Duration>(80ms, tuning::kShortestPeriod * protocol::SampleQueue::kSize / 2 /
                                                             std::max(std::thread::hardware_concurrency(), 1U));
  return sleep;
}

}  // namespace

LocalProgram::LocalProgram(const Program& program, const Options& options, bool use_perf)
    : options_(options),
      first_binaries_(binaries_in_scope(program, options, binaries_)),
      segments_(use_perf ? tuning::kShortestPeriod : 0ns) {
  check_options(program, options, first_binaries_, binaries_);
  segments_.orders().perf_is_cold.set(use_perf);
  if (options.group) targets_.begin_group(*options.group, options.caller.has_value());
  if (program.executable.kind == symbols::Executable::Kind::kScript)
    new_binaries_.push_back({program.path, profile::hash_of_source(read_small_file(program.path))});
  for (OpenBinary* file : first_binaries_) places_.add(code_.enter(*file), *file);
  places_.arm();
  code_.on_module([this](protocol::ModuleId id, OpenBinary& file) {
    if (file.in_scope) new_binaries_.push_back({file.path, file.binary->build_id()});
    places_.add(id, file);
    try {
      places_.arm();
    } catch (const Error& error) {
      late_errors_.push_back({error.what(), error.what(), error.remedy()});
    }
  });
}

void LocalProgram::begin(std::vector<Dose> doses) {
  was_held_up_ = false;
  throttlings_ = segments_.quota().throttlings();
  session_.begin_slice(std::move(doses), real_time());
}

Ending LocalProgram::end() {
  Ending ending = session_.end_slice(real_time());
  if (ending.mark == profile::Mark::kNone && segments_.quota().throttlings() != throttlings_)
    ending.mark = profile::Mark::kThrottled;
  if (was_held_up_) ending.mark = profile::Mark::kInterrupted;
  return ending;
}

void LocalProgram::let_go() {
  session_.let_go();
  segments_.finish();
}

void LocalProgram::warm_perf_events() {
  warmer_.emplace();
  segments_.orders().perf_is_cold.set(false);
  if (const std::optional<Duration> cost = diagnosis::sample_cost()) {
    segments_.orders().period.set(tuning::period_for(*cost));
    segments_.ledger().usual_lateness.set(*cost);
  }
}

News LocalProgram::poll(Instant until) {
  const protocol::Orders& orders = segments_.orders();
  if (!first_poll_) first_poll_ = real_time(), session_.keep_alive(*first_poll_);
  const Instant warm = orders.perf_is_cold.get() ? *first_poll_ + kTimeBeforeWarming : Instant::max();
  if (real_time() >= warm) warm_perf_events();
  const bool goes_on = processes_.wait_until(std::min({until, warm, real_time() + longest_sleep()}));
  const Instant time = real_time();
  const Duration elapsed = time - std::exchange(polled_, time);
  const bool is_held_up = processes_.take_stopped() || (orders.is_sampling.get() && time > orders.valid_until.get());
  if (is_held_up) was_held_up_ = true, resumed_ = time;
  session_.keep_alive(time);
  meter_.poll(time);
  if (!places_.has_found_all_in_scope()) code_.meet_loaded_modules();
  take_samples(time);
  check_standstill(is_held_up ? 0ns : elapsed);
  wait_finder_.look(time);
  breakpoints_.watch_silent_latencies(meter_);
  return {samples_, waits_, is_held_up ? elapsed : 0ns, goes_on, session_.is_slice_abandoned()};
}

void LocalProgram::take_samples(Instant time) {
  samples_.clear();
  waits_.clear();
  for (protocol::Sample& sample : session_.take_samples()) {
    sample.weight = std::min(sample.weight, time - resumed_ + kLongestTick);  // A wait may have spanned a stop.
    Attribution attribution = attributor_.attribute(sample);
    session_.learn(sample, attribution.sample.targets);
    if (attribution.wait) {
      waits_.push_back(*attribution.wait);
      continue;
    }
    const bool is_in_scope = attribution.kind == protocol::StackKind::kInScope || !attribution.sample.whereabouts;
    (is_in_scope ? in_scope_ : out_of_scope_[attribution.binary]) += sample.weight;
    if (!attribution.sample.waited && sample.depth > 0)
      by_running_binary_[code_.module(sample.binary)] += sample.weight;
    samples_.push_back(std::move(attribution.sample));
  }
}

void LocalProgram::check_standstill(Duration elapsed) {
  const auto grown = [](Duration& seen, Duration value) {
    const Duration before = std::exchange(seen, std::clamp<Duration>(value, 0ns, Duration::max() / 4));
    return growth(before, seen);
  };
  const delay::WorldClock& clock = segments_.ledger().clock;
  const Duration asked = scaled(grown(target_time_, clock.target_time()), std::max(session_.speedup(), 0.0)) +
                         grown(trap_time_, breakpoints_.time_lost(meter_));
  if (standstill_.stopped_too_long(elapsed, grown(stopped_, clock.stopped()), asked)) session_.abandon_slice();
}

std::vector<profile::Note> LocalProgram::take_warnings() {
  std::vector<profile::Note> notes = std::exchange(late_errors_, {});
  for (const std::string& warning : binaries_.take_warnings()) notes.push_back({warning, warning, ""});
  return notes;
}

}  // namespace causal::run
