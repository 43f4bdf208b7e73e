// Runs a model as a subject. Its threads keep the runtime's own accounts, and take the runtime's steps in its order.
// The recorder, the planner and the estimator are the real ones too, so only the machine is made up.
#pragma once

#include <deque>
#include <queue>
#include <random>

#include "analysis/report.h"
#include "base/process/shared_memory.h"
#include "run/options.h"
#include "run/session.h"
#include "simulator/model.h"

namespace causal::testing {

class Simulator final : public run::Subject {
 public:
  // With `fixed`, those lines are the only targets.
  Simulator(Model model, unsigned seed, const std::vector<int>& fixed = {});

  void begin(std::vector<run::Dose> doses) override { session_.begin_slice(std::move(doses), now_); }
  run::News poll(Instant until) override;
  run::Ending end() override { return session_.end_slice(now_); }
  void let_go() override { session_.let_go(); }
  void set_resting(bool is_resting) override { session_.set_resting(is_resting, now_); }

  Instant now() const override { return now_; }
  run::Meter& meter() override { return meter_; }
  const run::Targets& targets() const override { return targets_; }

  run::TargetId target_of(int line) { return targets_.find_or_add({.location = "app.cpp:" + std::to_string(line)}); }
  // Runs on for this long. Returns the virtual times of the visits meanwhile.
  std::vector<Instant> visits_in(Duration time);
  Duration stopped() const { return ledger_.clock.stopped(); }
  Duration paused(std::size_t thread) const { return threads_[thread].paused; }

 private:
  enum class Phase { kBeforeStep, kWorking, kPayingAtSample, kPayingBeforeCall, kAfterCall };
  enum class Place { kOnCore, kStalled, kReady, kBlocked };

  struct Thread {
    std::size_t id = 0;
    std::size_t kind = 0;  // The first thread that has the same steps.
    run::TargetId target{};
    delay::Account account;
    std::size_t step = 0;
    Phase phase = Phase::kBeforeStep;
    Place place = Place::kReady;
    Instant on_core_since;
    Duration work_left{}, to_sample{}, paused{};
    std::optional<Duration> pause_goal;
    protocol::Requests::Ticket request{};
  };

  struct Gate {
    int count = 0;  // A semaphore's value, or how many threads a barrier is for.
    std::deque<Thread*> waiting;
  };

  const Step& step_of(const Thread& thread) const { return model_.threads[thread.id][thread.step]; }
  double uniform(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }
  void after(Duration time, Thread& thread) { events_.emplace(now_ + time, thread.id); }

  void on_event(Thread& thread);
  void catch_up(Thread& thread);
  void wake(Thread& thread);
  void leave_core(Thread& thread, Place place);
  void fill_cores();

  // Each returns false if the thread must wait for a later event.
  bool advance(Thread& thread);
  bool work_on(Thread& thread);
  bool pay(Thread& thread, bool with_forecast);
  bool call(Thread& thread);

  Duration length_of(const Step& step);
  delay::Hit sample(Thread& thread, Duration weight);
  void end_call(Thread& thread);
  const profile::Frame* frame_of(int line);
  const profile::Frame* frame_of(const Thread& thread);
  void record_visit(Thread& thread);

  Model model_;
  std::mt19937_64 random_;
  Instant now_{1s};
  process::SharedMemory orders_memory_{sizeof(protocol::Orders)}, ledger_memory_{sizeof(protocol::Ledger)};
  protocol::Orders& orders_ = *static_cast<protocol::Orders*>(orders_memory_.data());
  protocol::Ledger& ledger_ = *static_cast<protocol::Ledger*>(ledger_memory_.data());
  run::Targets targets_;
  run::Session session_{orders_, ledger_, targets_, now_};
  run::Meter meter_{ledger_};
  std::map<int, run::TargetId> lines_;

  std::vector<Thread> threads_;
  std::priority_queue<std::pair<Instant, std::size_t>, std::vector<std::pair<Instant, std::size_t>>, std::greater<>>
      events_;
  std::deque<Thread*> ready_;
  int idle_cores_ = model_.cores;
  std::map<int, Gate> semaphores_, barriers_;
  Duration lost_{};  // To pauses, until the last poll.
  double mood_ = 0;  // How much slower than usual the machine is.
  Instant mood_time_ = now_;
  std::set<profile::Frame> frames_;
  std::vector<run::Sample> samples_;
  std::vector<run::Wait> waits_;
  std::vector<Instant>* visits_ = nullptr;
};

struct Trial {
  Duration time = 2s;
  std::vector<int> fixed;        // As with --fixed-line.
  std::vector<double> speedups;  // As with --speedups.
  std::optional<double> precision;
  std::optional<double> budget;
};

// What `causal run` and then `causal report` would say of the model.
analysis::Report profile_of(const Model& model, const Trial& trial, unsigned seed);

// The share of the time per visit that goes away when these lines really take less time.
double real_gain(const Model& model, const std::map<int, double>& speedups);

}  // namespace causal::testing
