#include "experiments/supervisor.h"

#include <fmt/format.h>

#include <filesystem>
#include <thread>
#include <utility>

#include "cli/terminal.h"
#include "experiments/facts.h"
#include "process/placement.h"

namespace causal::experiments {
namespace {

constexpr Duration kStatusInterval = 250ms;
constexpr Duration kLookInterval = 1s;
constexpr Duration kFlushInterval = 10s;
constexpr Duration kTimeBeforeWarming = 2ms;
constexpr Duration kTimeBeforeRemark = 1s;
constexpr std::size_t kMostWarningsShown = 30;

// Often enough for the stamps, and for the samples of every core.
Duration longest_sleep() {
  static const Duration sleep = std::min<Duration>(
      80ms, kShortestPeriod * session::SampleQueue::kSize / 2 / std::max(std::thread::hardware_concurrency(), 1U));
  return sleep;
}

}  // namespace

Supervisor::Supervisor(Laboratory& laboratory, profile::Writer& writer, std::optional<Duration> time_limit,
                       bool verbose)
    : lab_(laboratory), writer_(writer), time_limit_(time_limit), verbose_(verbose), began_(now()) {
  facts_.is_rank_of_larger_job = process::job_has_other_ranks();
  next_status_ = began_ + kStatusInterval;
  next_look_ = began_ + kLookInterval / 10;
  next_flush_ = began_ + 2 * kLookInterval;
  lab_.session.orders().perf_is_cold.set(lab_.session.orders().period.get() > 0ns);
}

void Supervisor::start(const process::Launch& launch) {
  exit_.reset();
  child_.reset();
  child_.emplace(launch);
  ++facts_.runs;
}

bool Supervisor::wait_until(Instant time) {
  const Instant limit = time_limit_ ? began_ + *time_limit_ : Instant::max();
  // Before the program's first thread needs perf events, but not for a program that ends at once.
  auto& is_cold = lab_.session.orders().perf_is_cold;
  const Instant warm = is_cold.get() ? began_ + kTimeBeforeWarming : Instant::max();
  if (now() >= warm) {
    warmer_.emplace();
    is_cold.set(false);
    if (const std::optional<Duration> cost = diagnosis::sample_cost()) lab_.set_sample_cost(*cost);
  }
  const Instant wake = std::min({time, limit, warm, now() + longest_sleep()});
  const std::optional<process::Exit> exit = child_->wait_for(wake - now());
  const Instant woke = now();
  if (child_->take_stopped() || woke > lab_.session.orders().valid_until.get()) {
    was_held_up_ = true;
    load_.skip();
    lab_.resume(woke);
  }
  if (exit && !exit_) ended_ = next_roll_call_ = woke;
  exit_ = exit;
  is_interrupted_ = is_interrupted_ || child_->interrupted();
  lab_.collect();
  if (woke >= next_status_) do_chores(woke);
  is_limited_ = is_limited_ || woke >= limit;
  return !is_limited_ && (!exit_ || has_worthy_descendants(woke));
}

// A program that turns itself into a daemon is followed. A helper that it merely left behind is not waited for.
bool Supervisor::has_worthy_descendants(Instant time) {
  if (is_interrupted_ || lab_.question.end_to_end || !lab_.session.has_users()) return false;
  if (time < next_roll_call_) return true;
  const bool is_first_call = next_roll_call_ == ended_;
  const auto is_worthy = [&](int id) {
    const OpenBinary& file = lab_.binaries.open(process::executable_of(id), true);
    return file.in_scope && file.binary->has_debug_info();
  };
  // A child that was forked a moment ago may not have joined yet, or may be about to exec.
  constexpr Duration kGrace = 50ms;
  next_roll_call_ = time + (is_first_call ? kGrace : kLookInterval);
  if (is_first_call) return true;
  const std::vector<int> processes = lab_.session.live_processes();
  if (std::none_of(processes.begin(), processes.end(), is_worthy)) return false;
  if (time - ended_ > kLookInterval && shown_.insert("daemon").second) {
    cli::print_note(
        "the program has ended, but processes that it started still run; Ctrl-C ends the profile and leaves them "
        "running");
  }
  return true;
}

bool Supervisor::take_disturbed() { return std::exchange(was_held_up_, false); }

process::Exit Supervisor::finish() {
  lab_.begin_slice(std::nullopt);
  if (!is_limited_) {
    if (!is_interrupted_) facts_.fatal_signal = exit_->signal;
    return *exit_;
  }
  const std::optional<process::Exit> own_exit = exit_;
  child_->send(SIGTERM);
  for (const int id : lab_.session.live_processes()) {
    if (id != child_->pid()) kill(id, SIGTERM);
  }
  wait_for_end(true, "was sent SIGTERM");
  return own_exit.value_or(process::Exit{});
}

process::Exit Supervisor::let_finish() {
  lab_.begin_slice(std::nullopt);
  wait_for_end(false, "runs on at full speed");
  return *exit_;
}

// However long it takes: the program may be saving its data. Ctrl-C gives up on all but the launcher's own child.
void Supervisor::wait_for_end(bool of_all, const char* state) {
  lab_.session.orders().finished.set(true);
  Instant remark = now() + kTimeBeforeRemark;
  while (!exit_ || (of_all && lab_.session.has_users() && !child_->interrupted())) {
    exit_ = child_->wait_for(remark == Instant::max() ? 50ms : 5ms);
    if (now() < remark) continue;
    remark = Instant::max();
    const std::vector<int> left = exit_ ? lab_.session.live_processes() : std::vector{child_->pid()};
    cli::show_status("");
    cli::print_note(fmt::format("waiting for the program to end; it {0}. To end it at once: kill -KILL {1}", state,
                                fmt::join(left, " ")));
  }
}

void Supervisor::count_slice(profile::Mark mark) {
  ++facts_.slices;
  if (mark == profile::Mark::kOverrun) ++facts_.overruns;
  if (mark == profile::Mark::kThrottled) ++facts_.throttled_slices;
  if (mark == profile::Mark::kFailed) ++facts_.failed_runs;
}

void Supervisor::record(const profile::Experiment& experiment) {
  writer_.write(experiment);
  if (experiment.speedup > 0 && experiment.mark == profile::Mark::kNone) ++facts_.experiments;
  if (verbose_) {
    cli::print_note(fmt::format("{} at {:.0f}% for {:.1f} ms",
                                experiment.speedup > 0 ? experiment.selected.location : "baseline",
                                100 * experiment.speedup, ratio(experiment.duration, 1ms)));
  }
}

void Supervisor::warn(const profile::Note& note, bool obstacle) {
  facts_.is_explained = facts_.is_explained || obstacle;
  if (shown_.size() >= kMostWarningsShown || !shown_.insert(note.id).second) return;
  cli::print_warning(note.cause, note.remedy);
  writer_.write(note);
}

void Supervisor::do_chores(Instant time) {
  next_status_ = time + kStatusInterval;
  if (time >= next_look_) {
    next_look_ = time + kLookInterval;
    look_around();
    gather_facts(time);
    explain();
  }
  if (time >= next_flush_) {
    next_flush_ = time + std::max(kFlushInterval, (time - began_) / 10);
    lab_.book.flush(writer_);
  }
  check_writer();
  if (is_done_ && is_done_()) is_limited_ = true;
  show_status();
}

void Supervisor::check_writer() {
  if (!writer_.failure().empty() && shown_.insert("write").second) {
    cli::print_warning(fmt::format("the profile cannot be written: {}", writer_.failure()),
                       "The program goes on at full speed, and what was written is kept. Free some space, or name "
                       "another file with -o.");
    lab_.session.orders().finished.set(true);
  }
}

void Supervisor::gather_facts(Instant time) {
  const session::Health& health = lab_.session.ledger().health;
  facts_.elapsed = time - began_;
  // A program that is just starting has not joined yet, and one that was cut short may never. So unless the run has
  // ended by itself a program must be missed twice, and the latest of several runs is not counted.
  const bool is_whole = facts_.is_over && !is_over();
  const std::int64_t runs = is_whole ? facts_.runs : std::max<std::int64_t>(facts_.runs - 1, 1);
  const auto unfollowed = static_cast<int>(
      std::clamp<std::int64_t>(runs + health.programs_started.get() - health.programs_joined.get(), 0, 1 << 30));
  facts_.unfollowed_programs = is_whole ? unfollowed : std::min(unfollowed, last_unfollowed_);
  last_unfollowed_ = unfollowed;
  facts_.unknown_threads = strays_.count();
  facts_.others_share = load_.others_share();
  facts_.stolen_share = load_.stolen_share();
  facts_.packed_share = load_.packed_share();
  facts_.queued_share = load_.queued_share();
  read_facts(lab_, facts_);
}

void Supervisor::look_around() {
  const std::vector<int> processes = lab_.session.live_processes();
  load_.look(processes);
  strays_.look(processes);
  if (processes.empty()) return;
  // One process each time, since reading its mappings holds it up.
  const process::Devices devices = process::devices_of(processes[facts_.looks % processes.size()]);
  facts_.uses_gpu = facts_.uses_gpu || devices.gpu;
  facts_.uses_asynchronous_io = facts_.uses_asynchronous_io || devices.asynchronous_io;
}

void Supervisor::explain() {
  for (const std::string& warning : lab_.binaries.take_warnings()) warn({warning, warning, ""});
  for (const profile::Note& note : std::exchange(lab_.late_errors, {})) warn(note);
  std::map<std::string, profile::Note> current;
  for (const profile::Note& note : diagnosis::diagnose(facts_)) {
    const auto earlier = diagnosed_.find(note.id);
    const bool is_new = earlier == diagnosed_.end();
    const auto headline = [](const std::string& cause) { return cause.substr(0, cause.find(':')); };
    if (!shown_.contains(note.id) && shown_.insert(headline(note.cause)).second)
      cli::print_warning(note.cause, note.remedy);
    if (is_new || (facts_.is_over && earlier->second.cause != note.cause)) writer_.write(note);
    current[note.id] = is_new ? note : earlier->second;
  }
  for (const auto& [id, note] : diagnosed_) {
    if (!current.contains(id)) writer_.write(profile::Note{id});
  }
  diagnosed_ = std::move(current);
}

void Supervisor::show_status() const {
  if (!cli::is_terminal(stderr)) return;
  std::uint64_t visits = 0;
  for (std::size_t index = 0; index < lab_.meter.size(); ++index) visits += lab_.meter[index].visits;
  std::string text =
      fmt::format("causal: {:.0f} s, {} experiments, {} visits", ratio(now() - began_, 1s), facts_.experiments, visits);
  if (const std::optional<Estimate> leader = lab_.scheduler.leader(pace_); leader && leader->slope > leader->error) {
    const profile::Target& target = lab_.targets[leader->target];
    const bool by_name = target.kind == profile::TargetKind::kFunction;
    text += fmt::format("; leading: {}",
                        by_name ? target.function : std::filesystem::path(target.location).filename().string());
  }
  cli::show_status(text);
}

void Supervisor::close() {
  cli::show_status("");
  facts_.is_over = true;
  gather_facts(now());
  explain();
  lab_.book.flush(writer_);
  check_writer();
}

}  // namespace causal::experiments
