#include "simulator/simulator.h"

#include <cmath>

#include "analysis/analyse.h"
#include "profile/reader.h"
#include "protocol/membership.h"
#include "run/diagnosis/symptoms.h"
#include "run/job_recorder.h"
#include "run/recorder.h"
#include "simulator/simulated_job.h"
#include "support/sandbox.h"

namespace causal::testing {
namespace {

using Kind = Step::Kind;

constexpr Duration kTimeSlice = 3ms;  // For which a thread keeps a core that another wants.
constexpr Duration kLongestPoll = 50ms;
constexpr int kMostLines = 1024;

protocol::CodeAddress address_of(int line) { return protocol::code_address({}, line == kNoLine ? kMostLines : line); }

bool is_point(const Step& step) { return step.kind >= Kind::kVisit; }

bool are_alike(const Steps& a, const Steps& b) {
  return std::ranges::equal(a, b,
                            [](const Step& x, const Step& y) { return x.kind == y.kind && x.number == y.number; });
}

protocol::ThreadKind kind_numbered(std::size_t number) { return {2 * number}; }

}  // namespace

Simulator::Simulator(Model model, unsigned seed, const std::vector<int>& fixed)
    : model_(std::move(model)), random_(seed), threads_(model_.threads.size()) {
  orders_.scope_maps[0].length = kMostLines;
  for (int word = 0; word < kMostLines / 64; ++word) orders_.scope_bits[word].set(~std::uint64_t{0});
  for (const auto& [number, value] : model_.semaphores) semaphores_[number].count = value;
  for (Thread& thread : threads_) {
    thread.id = &thread - threads_.data();
    if (model_.is_job) thread.kind = thread.id;
    while (!are_alike(model_.threads[thread.kind], model_.threads[thread.id])) ++thread.kind;
    thread.target = targets_.find_or_add({profile::TargetKind::kThread, frame_of(thread)->function});
    targets_.add_code(thread.target, range_of({.thread_kind = kind_numbered(thread.kind)}, protocol::Match::kThread));
    thread.account.open(ledger_.clock, orders_.rates, now_, 0ns, delay::site_of(thread.id, 0));
    thread.account.set_period(model_.period);
    thread.to_sample = scaled(model_.period, uniform(0, 1));
    ready_.push_back(&thread);
    for (const Step& step : model_.threads[thread.id]) {
      if (step.kind == Kind::kBarrier) ++barriers_[step.number].count;
      if (step.kind > Kind::kSleep || step.number == kNoLine || lines_.contains(step.number)) continue;
      targets_.add_code(target_of(step.number), {address_of(step.number), address_of(step.number + 1)});
      lines_[step.number] = target_of(step.number);
    }
  }
  for (const int line : fixed) targets_.fix(target_of(line));
  fill_cores();
}

run::News Simulator::poll(Instant until) {
  samples_.clear();
  waits_.clear();
  until = std::clamp(until, now_, now_ + kLongestPoll);
  while (!events_.empty() && events_.top().first <= until) {
    const auto [time, id] = events_.top();
    events_.pop();
    now_ = time;
    on_event(threads_[id]);
    fill_cores();
  }
  now_ = until;
  session_.keep_alive(now_);
  meter_.poll(now_);
  const Duration before = std::exchange(lost_, session_.lost_to_pauses(now_));
  return {.samples = samples_,
          .waits = waits_,
          .lost = lost_ - before,
          .has_outside_load = model_.outside_thread.has_value()};
}

std::vector<Instant> Simulator::visits_in(Duration time) {
  std::vector<Instant> visits;
  visits_ = &visits;
  for (const Instant end = now_ + time; now_ < end;) poll(end);
  visits_ = nullptr;
  return visits;
}

// ---- The machine ----

void Simulator::on_event(Thread& thread) {
  if (thread.place == Place::kBlocked) return wake(thread);
  catch_up(thread);
  thread.place = Place::kOnCore;
  if (!ready_.empty() && now_ - thread.on_core_since >= kTimeSlice) return leave_core(thread, Place::kReady);
  while (advance(thread)) {
  }
}

void Simulator::catch_up(Thread& thread) {
  delay::Account& account = thread.account;
  switch (thread.place) {
    case Place::kOnCore: account.ran_until(now_); break;
    case Place::kStalled: account.stalled_until(now_); break;
    case Place::kBlocked: account.blocked_until(now_); break;
    case Place::kReady:
      if (now_ > account.accounted_until()) account.preempted_until(now_);
  }
  if (const delay::Terms& terms = orders_.current_slice().terms; terms.slice != account.terms().slice)
    account.set_terms(terms);
}

void Simulator::wake(Thread& thread) {
  catch_up(thread);
  thread.place = Place::kReady;
  ready_.push_back(&thread);
}

void Simulator::leave_core(Thread& thread, Place place) {
  ++idle_cores_;
  thread.place = place;
  if (place == Place::kReady) ready_.push_back(&thread);
}

void Simulator::fill_cores() {
  for (; idle_cores_ > 0 && !ready_.empty(); --idle_cores_, ready_.pop_front()) {
    ready_.front()->on_core_since = now_;
    after(0ns, *ready_.front());
  }
}

Duration Simulator::length_of(const Step& step) {
  if (step.chance < 1 && uniform(0, 1) >= step.chance) return 0ns;
  if (model_.lingering > 0 && now_ > mood_time_ + 1ms) {
    const double memory = std::exp(-ratio(now_ - std::exchange(mood_time_, now_), 200ms));
    mood_ = mood_ * memory + model_.lingering * std::sqrt(1 - memory * memory) * std::normal_distribution()(random_);
  }
  const double scale = step.scale ? step.scale(ratio(now_ - Instant(1s), 1s)) : 1;
  return scaled(step.time, scale * (1 + mood_) * (1 + model_.jitter * std::sqrt(3) * uniform(-1, 1)));
}

// ---- The program, and the runtime in it ----

bool Simulator::advance(Thread& thread) {
  delay::Account& account = thread.account;
  const Step& step = step_of(thread);
  switch (thread.phase) {
    case Phase::kBeforeStep:
      if (step.kind == Kind::kWork) {
        thread.work_left = length_of(step);
        thread.phase = Phase::kWorking;
      } else {
        account.commit();
        thread.phase = Phase::kPayingBeforeCall;
      }
      return true;
    case Phase::kWorking:
      if (thread.work_left > 0ns) return work_on(thread);
      break;
    case Phase::kPayingAtSample:
      if (!pay(thread, false)) return false;
      account.publish_forecast();
      thread.phase = Phase::kWorking;
      return true;
    case Phase::kPayingBeforeCall:
      if (!pay(thread, !is_point(step))) return false;
      account.commit();
      thread.phase = Phase::kAfterCall;
      return call(thread);
    case Phase::kAfterCall:
      if (account.is_in_call()) end_call(thread);
      if (!pay(thread, step.kind == Kind::kSleep)) return false;
      account.begin_stretch(delay::site_of(thread.id, thread.step + 1));
  }
  thread.step = (thread.step + 1) % model_.threads[thread.id].size();
  thread.phase = Phase::kBeforeStep;
  return true;
}

bool Simulator::work_on(Thread& thread) {
  if (thread.to_sample <= 0ns) {
    thread.to_sample = scaled(model_.period, uniform(0.85, 1.15));
    if (model_.stalls == 0 || uniform(0, 1) >= model_.stalls * ratio(model_.period, 1s)) {
      thread.account.sampled(model_.period, sample(thread, model_.period));
      thread.account.commit();
      thread.phase = Phase::kPayingAtSample;
      return true;
    }
    thread.place = Place::kStalled;
    after(3ms + scaled(47ms, std::pow(uniform(0, 1), 2)), thread);
    return false;
  }
  const Duration time = std::min(thread.work_left, thread.to_sample);
  thread.work_left -= time;
  thread.to_sample -= time;
  after(time, thread);
  return false;
}

const profile::Frame* Simulator::frame_of(int line) {
  const auto role = line == kNoLine ? profile::Frame::Role::kOutOfScope : profile::Frame::Role::kInScope;
  return &*frames_.insert({.role = role, .file = "app.cpp", .line = static_cast<std::uint32_t>(line)}).first;
}

const profile::Frame* Simulator::frame_of(const Thread& thread) {
  const std::string number = std::to_string(thread.kind);
  return &*frames_
               .insert({profile::Frame::Role::kThread,
                        model_.is_job ? "rank " + number + ":app:main" : "app:thread" + number})
               .first;
}

delay::Hit Simulator::sample(Thread& thread, Duration weight) {
  if (thread.id == model_.outside_thread || ledger_.attention.get() != protocol::Attention::kSampling) return {};
  const Step& step = step_of(thread);
  const protocol::Sample sample{.site = step.kind == Kind::kWork ? thread.account.site() : delay::Site{},
                                .age = thread.account.age(),
                                .weight = weight,
                                .thread_kind = kind_numbered(thread.kind),
                                .depth = 1,
                                .frames = {address_of(step.number)}};
  run::Sample& seen = samples_.emplace_back(
      run::Sample{.targets = {thread.target}, .weight = weight, .stack = {frame_of(thread), frame_of(step.number)}});
  if (step.number != kNoLine) seen.targets.push_back(lines_[step.number]);
  std::ranges::sort(seen.targets);
  if (model_.learns_rates) session_.learn(sample, seen.targets);
  return hit_of(orders_, sample);
}

void Simulator::end_call(Thread& thread) {
  delay::Account& account = thread.account;
  const Step& step = step_of(thread);
  const Duration blocked = account.end_call().blocked;
  const Duration in_slice = std::min(blocked, now_ - account.terms().start);
  if (step.kind == Kind::kSleep && in_slice > 0ns) {
    account.ran_target(scaled(in_slice, sample(thread, in_slice).share));
  } else if (step.kind != Kind::kSleep && blocked > 0ns) {
    account.waited_for_peer(blocked);
    if (account.terms().slows())
      waits_.push_back({frame_of(thread), frame_of(kFirstWaitLine + step.number), nullptr, in_slice});
  }
  account.commit();
}

// The runtime spins and looks again all the time. Here a thread looks every few microseconds at most.
bool Simulator::pay(Thread& thread, bool with_forecast) {
  delay::Account& account = thread.account;
  const Duration owed = with_forecast ? account.debt_with_forecast() : account.debt();
  if (owed < tuning::kLeastPause || thread.id == model_.outside_thread) {
    if (thread.pause_goal) account.end_pause(std::max(account.paid() - std::max(*thread.pause_goal, stopped()), 0ns));
    thread.pause_goal.reset();
    return true;
  }
  const Duration time = std::clamp<Duration>(owed, thread.pause_goal ? 4us : 0us, 1ms);
  account.begin_pause();
  thread.pause_goal = account.paid() + owed;
  thread.paused += std::min(time, owed);
  ledger_.paused.add(time);
  after(time, thread);
  return false;
}

bool Simulator::call(Thread& thread) {
  const Step& step = step_of(thread);
  if (is_point(step)) {
    record_visit(thread);
    return true;
  }
  thread.account.begin_call({}, false);
  if (step.kind == Kind::kSleep) {
    after(step.time, thread);
    leave_core(thread, Place::kBlocked);
    return false;
  }
  Gate& gate = (step.kind == Kind::kBarrier ? barriers_ : semaphores_)[step.number];
  if (step.kind == Kind::kTake ? gate.count == 0
                               : step.kind == Kind::kBarrier && std::ssize(gate.waiting) + 1 < gate.count) {
    gate.waiting.push_back(&thread);
    leave_core(thread, Place::kBlocked);
    return false;
  }
  if (step.kind == Kind::kBarrier) {
    for (Thread* waiter : std::exchange(gate.waiting, {})) wake(*waiter);
  } else if (step.kind == Kind::kGive && !gate.waiting.empty()) {
    wake(*gate.waiting.front());
    gate.waiting.pop_front();
  } else {
    gate.count += step.kind == Kind::kGive ? 1 : -1;
  }
  return true;
}

void Simulator::record_visit(Thread& thread) {
  const Step& step = step_of(thread);
  const Instant virtual_time = now_ - thread.account.paid();
  const char name[] = {static_cast<char>('a' + step.number), '\0'};
  protocol::Point& point = *ledger_.points.find_or_add(name, step.kind != Kind::kVisit);
  if (step.kind == Kind::kBegin) {
    point.begins.count.add(1);
    thread.request = point.requests.begin(virtual_time, 0);
    return;
  }
  if (step.kind == Kind::kEnd) point.requests.end(virtual_time, 0, thread.request);
  ledger_.stamp(point, now_, virtual_time, point.visits.count.add(1), static_cast<int>(thread.id) + 1);
  if (visits_ != nullptr && step.number == 0) visits_->push_back(virtual_time);
}

// ---- Whole runs ----

analysis::Report profile_of(const Model& model, const Trial& trial, unsigned seed) {
  const Sandbox folder;
  const std::string path = folder.path() / "profile.jsonl";
  const run::Options options{.fixed = std::vector<run::Place>(trial.fixed.size()),
                             .speedups = trial.speedups,
                             .time_limit = trial.time,
                             .precision = trial.precision,
                             .budget = trial.budget,
                             .is_job = model.is_job};
  Simulator simulator(model, seed, trial.fixed);
  profile::Writer writer(path, profile::Format::kJsonLines);
  writer.write(profile::Startup{.ranks = model.is_job ? std::optional<int>(model.threads.size()) : std::nullopt});
  if (model.outside_thread) writer.write(diagnosis::outside_load());
  if (model.is_job) {
    SimulatedJob job(simulator);
    run::JobRecorder recorder(job, options, writer, seed);
    recorder.record();
    recorder.recording().flush();
  } else {
    run::Recorder recorder(simulator, options, writer, seed);
    recorder.record_blocks();
    recorder.flush();
  }
  profile::Reader reader;
  reader.read_file(path);
  return analysis::analyse(std::move(reader).finish(), {});
}

double real_gain(const Model& model, const std::map<int, double>& speedups) {
  const auto cost_with = [&](const std::map<int, double>& changes) {
    Model changed = model;
    changed.lingering = changed.stalls = 0;
    for (Steps& steps : changed.threads) {
      for (Step& step : steps) {
        if (step.kind == Kind::kWork && changes.contains(step.number))
          step.time = scaled(step.time, 1 - changes.at(step.number));
      }
    }
    Simulator simulator(changed, 0);
    simulator.visits_in(1s);  // Queues fill or drain.
    const std::vector<Instant> visits = simulator.visits_in(3s);
    return ratio(visits.back() - visits.front(), 1ns) / static_cast<double>(visits.size() - 1);
  };
  return 1 - cost_with(speedups) / cost_with({});
}

}  // namespace causal::testing
