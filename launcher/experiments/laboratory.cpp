#include "experiments/laboratory.h"

#include "cli/error.h"
#include "process/procfs.h"
#include "profile/source_hash.h"

namespace causal::experiments {

using profile::TargetKind;

constexpr Duration kLongestTick = 10ms;

Laboratory::Laboratory(const Program& program, const Question& asked, bool use_perf)
    : question(asked),
      first_binaries(binaries_in_scope(program, question, binaries)),
      session(use_perf ? kShortestPeriod : 0ns, question.kinds.contains(TargetKind::kFunction)),
      scheduler(question.speedups, std::random_device()(), question.end_to_end),
      slice_start(now()),
      collected_(slice_start) {
  check_question(program, question, first_binaries);
  if (program.executable.kind == symbols::Executable::Kind::kScript)
    book.add_binary({program.path, profile::hash_of_source(process::read_small_file(program.path))});
  for (OpenBinary* file : first_binaries) modules_in_scope_[code.enter(*file)] = file;
  arm_progress_points();
  code.on_module([this](session::ModuleId id, OpenBinary& file) {
    book.add_binary({file.path, file.binary->build_id()});
    try {
      if (modules_in_scope_.emplace(id, &file).second) arm_progress_points();
    } catch (const Error& error) {
      late_errors.push_back({error.what(), error.what(), error.remedy()});
    }
  });
}

std::vector<session::CodeAddress> Laboratory::addresses_of(const Place& place) const {
  std::vector<session::CodeAddress> addresses;
  for (const auto& [id, file] : modules_in_scope_) {
    if (!file->is_readable()) continue;
    for (const symbols::FileAddress entry : entries_of(place, *file->binary)) {
      addresses.push_back(session::code_address(id, static_cast<std::uint64_t>(entry)));
    }
  }
  return addresses;
}

void Laboratory::arm_progress_points() {
  for (const Place& place : question.progress) {
    if (armed_.contains(place.text)) continue;
    const std::vector<session::CodeAddress> addresses = addresses_of(place);
    if (addresses.empty()) continue;
    armed_.insert(place.text);
    breakpoints.count_visits(place.text, addresses);
  }
}

std::vector<std::string> Laboratory::places_not_found() const {
  std::vector<std::string> missing;
  for (const Place& place : question.progress) {
    if (!armed_.contains(place.text)) missing.push_back(place.text);
  }
  for (const Place& place : question.fixed) {
    if (!code.has_found(place)) missing.push_back(place.text);
  }
  return missing;
}

void Laboratory::publish() {
  Aim aim;
  if (choice_ && choice_->speedup > 0) {
    const profile::Target& target = targets[choice_->target];
    aim = {targets.code(choice_->target), target.kind == TargetKind::kFunction,
           target.kind == TargetKind::kWait ? wait_class_named(target.location) : session::WaitClass::kNone};
    rates.publish(terms_.slice, choice_->target);
  }
  session.publish(terms_, aim);
}

void Laboratory::set_sample_cost(Duration cost) {
  session.orders().period.set(period_for(cost));
  session.ledger().usual_lateness.set(cost);
}

void Laboratory::begin_slice(const std::optional<Choice>& choice) {
  choice_ = choice;
  selected_samples = 0;
  book.begin_slice();
  if (choice) book.mark_tried(choice->target);
  terms_ = session.new_terms(choice ? choice->speedup : 0);
  slice_start = terms_.start;
  publish();
}

void Laboratory::refresh_slice() {
  if (choice_ && choice_->speedup > 0) publish();
}

void Laboratory::check_stops(Duration elapsed) {
  // The program can write anything there.
  const auto growth = [](Duration& seen, Duration value) {
    const Duration before = std::exchange(seen, std::clamp<Duration>(value, 0ns, Duration::max() / 4));
    return std::max(seen - before, 0ns);
  };
  const delay::WorldClock& clock = session.ledger().clock;
  const Duration asked = scaled(growth(target_time_, clock.target_time()), terms_.speedup) +
                         growth(trap_time_, breakpoints.time_lost(meter));
  if (guard.stopped_too_long(elapsed, growth(stopped_, clock.stopped()), asked)) session.abandon_slice();
}

void Laboratory::collect() {
  const Instant time = now();
  const Duration elapsed = time - collected_;
  session.keep_alive(time);
  meter.poll(time);
  if (armed_.size() < question.progress.size()) code.meet_loaded_modules();
  for (session::Sample& sample : session.take_samples()) {
    sample.weight = std::min(sample.weight, time - resumed_ + kLongestTick);  // A wait may have spanned the stop.
    const Attribution attribution = code.attribute(sample);
    rates.add(sample, attribution.targets);
    if (!is_recording) continue;
    book.add(sample, attribution);
    for (const TargetId target : targets.members(attribution.targets)) {
      scheduler.sampled(target, sample.weight);
      if (choice_ && target == choice_->target) ++selected_samples;
    }
  }
  if (is_recording) {
    book.add_time(elapsed);
    scheduler.elapsed(elapsed);
  }
  collected_ = time;
  check_stops(elapsed);
  wait_finder.look(time);
  breakpoints.watch_silent_latencies(meter);
}

std::optional<Choice> Laboratory::choose(std::size_t point) { return scheduler.choose(point, fixed_targets()); }

}  // namespace causal::experiments
