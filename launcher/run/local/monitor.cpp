#include "run/local/monitor.h"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "base/proc/processes.h"
#include "base/process/placement.h"
#include "base/terminal/terminal.h"

namespace causal::run {
namespace {

constexpr Duration kStatusInterval = 250ms;
constexpr Duration kLookInterval = 1s;
constexpr Duration kFlushInterval = 10s;
constexpr std::size_t kMostWarningsShown = 30;

}  // namespace

Monitor::Monitor(LocalProgram& program, const Options& options, Recorder& recorder, profile::Writer& writer)
    : program_(program),
      options_(options),
      recorder_(recorder),
      writer_(writer),
      next_status_(recorder.began() + kStatusInterval),
      next_flush_(recorder.began() + 2 * kLookInterval) {
  facts_.is_rank_of_larger_job = process::job_has_other_ranks();
  strays_.look(program.segments().live_processes());
  recorder.on_poll = [this] {
    if (std::exchange(resumed_, program_.resumed()) != program_.resumed()) load_.skip();
    if (const Instant time = real_time(); time >= next_status_) do_chores(time);
  };
}

void Monitor::pass_notes_to(std::function<void(const profile::Note&)> receiver) {
  receiver_ = std::move(receiver);
  facts_.needs_no_pauses = true;
}

void Monitor::show(const profile::Note& note) const {
  if (!receiver_) terminal::print_warning(note.cause, note.remedy);
}

void Monitor::store(const profile::Note& note) { receiver_ ? receiver_(note) : writer_.write(note); }

void Monitor::warn(const profile::Note& note) {
  facts_.is_explained = facts_.is_explained || note.id == "obstacle";
  if (shown_.size() >= kMostWarningsShown || !shown_.insert(note.id).second) return;
  show(note);
  store(note);
}

void Monitor::tell(const profile::Note& note) {
  if (!receiver_) terminal::print_note(note.cause + ". " + note.remedy);
  store(note);
}

void Monitor::do_chores(Instant time) {
  next_status_ = time + kStatusInterval;
  if (recorder_.has_outside_load() && !receiver_) watch_server(time);
  if (time >= next_look_) {
    next_look_ = time + kLookInterval;
    look_around();
    gather_facts();
    explain();
  }
  if (time >= next_flush_) {
    next_flush_ = time + std::max(kFlushInterval, (time - recorder_.began()) / 10);
    flush();
  }
  check_writer();
  show_status();
}

// Often at first, since doses depend on it.
void Monitor::watch_server(Instant time) {
  if (shown_.insert("outside").second) tell(diagnosis::outside_load());
  if (facts_.utilisation && time < next_look_) return;
  utilisation_.look(program_.segments().live_processes(), time);
  facts_.utilisation = utilisation_.share();
  if (facts_.utilisation) recorder_.set_utilisation(*facts_.utilisation);
}

void Monitor::flush() {
  if (receiver_) return;
  for (const profile::Binary& binary : program_.take_binaries()) writer_.write(binary);
  recorder_.flush();
}

void Monitor::check_writer() {
  if (!writer_.failure().empty() && shown_.insert("write").second) {
    terminal::print_warning(fmt::format("the profile cannot be written: {}", writer_.failure()),
                            "The program goes on at full speed, and what was written is kept. Free some space, or name "
                            "another file with -o.");
    recorder_.let_go();
  }
}

void Monitor::gather_facts() {
  const protocol::Health& health = program_.segments().ledger().health;
  const Processes& processes = program_.processes();
  const Recording& recording = recorder_.recording();
  facts_.elapsed = real_time() - recorder_.began();
  facts_.runs = processes.runs();
  facts_.slices = recording.slices();
  facts_.experiments = recording.experiments();
  facts_.overruns = recording.slices_with(profile::Mark::kOverrun);
  facts_.throttled_slices = recording.slices_with(profile::Mark::kThrottled);
  facts_.failed_runs = recording.slices_with(profile::Mark::kFailed);
  facts_.is_unsettled = recorder_.tempo().is_unsettled();
  // A program that is just starting has not joined yet, and one that was cut short may never. So unless the run has
  // ended by itself a program must be missed twice, and the latest of several runs is not counted.
  const bool is_whole = facts_.is_over && !recorder_.has_stopped() && !processes.is_interrupted();
  if (is_whole) facts_.fatal_signal = processes.exit().value_or(process::Exit{}).signal;
  const std::int64_t runs = is_whole || facts_.runs <= 1 ? facts_.runs : facts_.runs - 1;
  const auto unfollowed = static_cast<int>(
      std::clamp<std::int64_t>(runs + health.programs_started.get() - health.programs_joined.get(), 0, 1 << 30));
  facts_.unfollowed_programs = is_whole ? unfollowed : std::min(unfollowed, last_unfollowed_);
  last_unfollowed_ = unfollowed;
  facts_.unknown_threads = strays_.count();
  facts_.others_share = load_.others_share();
  facts_.stolen_share = load_.stolen_share();
  facts_.packed_share = load_.packed_share();
  facts_.queued_share = load_.queued_share();
  program_.fill_in(facts_);
}

void Monitor::look_around() {
  const std::vector<int> processes = program_.segments().live_processes();
  load_.look(processes);
  strays_.look(processes);
  if (receiver_) utilisation_.look(processes, real_time()), facts_.crowded_share = utilisation_.queued_share();
  if (processes.empty()) return;
  // One process each time, since reading its mappings holds it up.
  const proc::Devices devices = proc::devices_of(processes[facts_.looks % processes.size()]);
  facts_.uses_gpu = facts_.uses_gpu || devices.gpu;
  facts_.uses_asynchronous_io = facts_.uses_asynchronous_io || devices.asynchronous_io;
}

void Monitor::explain() {
  for (const profile::Note& note : program_.take_warnings()) warn(note);
  std::map<std::string, profile::Note> current;
  for (const profile::Note& note : diagnosis::diagnose(facts_)) {
    const auto earlier = diagnosed_.find(note.id);
    const bool is_new = earlier == diagnosed_.end();
    const auto headline = [](const std::string& cause) { return cause.substr(0, cause.find(':')); };
    if (!shown_.contains(note.id) && shown_.insert(headline(note.cause)).second) show(note);
    if (is_new || (facts_.is_over && (earlier->second.cause != note.cause || earlier->second.remedy != note.remedy)))
      store(note);
    current[note.id] = is_new ? note : earlier->second;
  }
  for (const auto& [id, note] : diagnosed_) {
    if (!current.contains(id)) store({id});
  }
  diagnosed_ = std::move(current);
}

void Monitor::show_status() {
  if (receiver_ || !terminal::is_terminal(stderr)) return;
  Recording& recording = recorder_.recording();
  std::string text =
      fmt::format("causal: {:.0f} s, {} experiments, {} visits", ratio(real_time() - recorder_.began(), 1s),
                  recording.experiments(), program_.meter().visits());
  const std::vector<analysis::Finding>& findings =
      recording.estimates(recorder_.paced_by(), options_.group ? profile::TargetKind::kGroup : *options_.kinds.begin())
          .findings;
  if (!findings.empty() && findings.front().verdict == analysis::Verdict::kGain) {
    const profile::Target& target = findings.front().target;
    const bool by_name = target.kind == profile::TargetKind::kFunction;
    text += fmt::format("; leading: {}",
                        by_name ? target.function : std::filesystem::path(target.location).filename().string());
  }
  terminal::show_status(text);
}

void Monitor::close() {
  terminal::show_status("");
  facts_.is_over = true;
  if (recorder_.has_outside_load() && !receiver_) watch_server(real_time());
  gather_facts();
  explain();
  flush();
  check_writer();
}

}  // namespace causal::run
