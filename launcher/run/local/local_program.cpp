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

Duration own_processor_time() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

}  // namespace

LocalProgram::LocalProgram(const Program& program, const Options& options, bool use_perf)
    : options_(options),
      first_binaries_(binaries_in_scope(program, options, binaries_)),
      own_segments_(std::in_place, use_perf ? tuning::kShortestPeriod : 0ns),
      segments_(*own_segments_) {
  check_options(program, options, first_binaries_, binaries_);
  obey_options();
  if (program.executable.kind == symbols::Executable::Kind::kScript)
    new_binaries_.push_back({program.path, profile::hash_of_source(read_small_file(program.path))});
  for (OpenBinary* file : first_binaries_) places_.add(code_.enter(*file), *file);
  places_.arm();
  meet_modules_from_now_on();
}

// Reading debug information may take seconds, which the service spends at rest.
LocalProgram::LocalProgram(Segments& service, const Options& options) : options_(options), segments_(service) {
  set_resting(true);
  obey_options();
  std::vector<std::pair<protocol::ModuleId, OpenBinary*>> loaded;
  for (std::size_t id = 0; id < protocol::kMostModules && service.ledger().modules.identities[id].load() != 0; ++id) {
    OpenBinary* file = code_.module(static_cast<protocol::ModuleId>(id));
    if (file == nullptr || !file->is_readable()) continue;
    loaded.emplace_back(static_cast<protocol::ModuleId>(id), file);
    if (file->in_scope)
      first_binaries_.push_back(file), new_binaries_.push_back({file->path, file->binary->build_id()});
  }
  for (const auto& [id, file] : loaded) places_.add(id, *file);
  check_places(options, first_binaries_, places_.binaries());
  places_.arm();
  meet_modules_from_now_on();
  if (service.orders().perf_is_cold.get()) warm_perf_events();
  set_resting(false);
}

void LocalProgram::obey_options() {
  protocol::Orders& orders = segments_.orders();
  orders.perf_is_cold.set(orders.period.get() > 0ns);
  orders.longest_pause = options_.longest_pause.value_or(0ns);
  orders.counts_pauses = options_.budget.has_value();
  if (options_.group) targets_.begin_group(*options_.group, options_.caller.has_value());
}

void LocalProgram::meet_modules_from_now_on() {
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

void LocalProgram::begin(std::vector<Dose> doses, Duration wire) {
  was_held_up_ = false;
  throttlings_ = segments_.quota().throttlings();
  session_.begin_slice(std::move(doses), real_time(), wire);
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
    // A hold lasts for a period, and threads vary their periods.
    const Duration longest = options_.longest_pause ? *options_.longest_pause * 3 / 4 : Duration::max();
    segments_.orders().period.set(std::min(tuning::period_for(*cost), std::max(longest, tuning::kShortestPeriod)));
    segments_.ledger().usual_lateness.set(*cost);
  }
}

News LocalProgram::poll(Instant until) {
  const protocol::Orders& orders = segments_.orders();
  if (!first_poll_) first_poll_ = real_time(), session_.keep_alive(*first_poll_);
  const Instant warm = orders.perf_is_cold.get() ? *first_poll_ + kTimeBeforeWarming : Instant::max();
  if (real_time() >= warm) warm_perf_events();
  const bool goes_on = processes_->wait_until(std::min({until, warm, real_time() + longest_sleep()}));
  const Instant time = real_time();
  const Duration elapsed = time - std::exchange(polled_, time);
  const bool is_held_up = processes_->take_stopped() || session_.has_lapsed(time);
  if (is_held_up) was_held_up_ = true, resumed_ = time;
  session_.keep_alive(time);
  meter_.poll(time);
  if (!places_.has_found_all_in_scope()) code_.meet_loaded_modules();
  take_samples(time);
  check_standstill(is_held_up ? 0ns : elapsed);
  wait_finder_.look(time);
  breakpoints_.watch_silent_latencies(meter_);
  return {samples_,
          waits_,
          is_held_up ? elapsed : 0ns,
          goes_on,
          session_.is_slice_abandoned(),
          options_.budget ? reckon_loss(time, elapsed) : 0ns,
          has_outside_load()};
}

// The launcher's own work is taken to be spread over processors that are all needed.
Duration LocalProgram::reckon_loss(Instant time, Duration elapsed) {
  static const Duration work_at_first = own_processor_time();
  const Duration own_work = (own_processor_time() - work_at_first) / std::max(std::thread::hardware_concurrency(), 1U);
  const Duration lost = session_.lost_to_pauses(time) + trapped_ + own_work;
  return growth(std::exchange(lost_, lost), lost) +
         scaled(std::min(std::exchange(computed_, 0ns), elapsed), tuning::kCostOfSampling);
}

// A heartbeat or a scrape of metrics is no load.
bool LocalProgram::has_outside_load() const {
  constexpr std::uint64_t kFewest = 3;
  constexpr std::uint64_t kMostSamplesForEach = 400;
  return outside_samples_ >= kFewest && outside_samples_ * kMostSamplesForEach >= sample_count_;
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
    if (!attribution.sample.waited) computed_ += sample.weight;
    ++sample_count_;
    outside_samples_ += sample.talks_outside != 0 ? 1 : 0;
    attribution.sample.is_too_long = sample.in_call != 0 && sample.weight > options_.longest_pause.value_or(1h);
    samples_.push_back(std::move(attribution.sample));
  }
}

void LocalProgram::check_standstill(Duration elapsed) {
  const auto grown = [](Duration& seen, Duration value) {
    const Duration before = std::exchange(seen, std::clamp<Duration>(value, 0ns, Duration::max() / 4));
    return growth(before, seen);
  };
  const delay::WorldClock& clock = segments_.ledger().clock;
  const Duration trapped = grown(trap_time_, breakpoints_.time_lost(meter_));
  trapped_ += std::min(trapped, elapsed);
  const Duration asked = scaled(grown(target_time_, clock.target_time()), std::max(session_.speedup(), 0.0)) + trapped;
  if (standstill_.stopped_too_long(elapsed, grown(stopped_, clock.stopped()), asked)) session_.abandon_slice();
}

std::vector<profile::Note> LocalProgram::take_warnings() {
  std::vector<profile::Note> notes = std::exchange(late_errors_, {});
  for (const std::string& warning : binaries_.take_warnings()) notes.push_back({warning, warning, ""});
  return notes;
}

}  // namespace causal::run
