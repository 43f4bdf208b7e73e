// A simulated program as a job. All its ranks begin and end a slice at once, and its messages take no time.
#pragma once

#include "run/job.h"
#include "simulator/simulator.h"

namespace causal::testing {

class SimulatedJob final : public run::Job {
 public:
  explicit SimulatedJob(Simulator& simulator) : simulator_(simulator) {}

  run::JobOutcome run(const run::JobSlice& slice) override {
    run::Meter& meter = simulator_.meter();
    const Instant start = now();
    const Instant closes = start + slice.lead_in + slice.window;
    samples_.clear();
    simulator_.begin(slice.doses);
    meter.begin_slice(start + slice.lead_in);
    while (now() < closes || (now() < closes + slice.window && !meter.has_closed(0, closes))) {
      const run::News news = simulator_.poll(std::max(closes, now() + 1ms));
      samples_.insert(samples_.end(), news.samples.begin(), news.samples.end());
    }
    run::JobOutcome outcome{.during = {samples_}, .length = now() - start};
    outcome.slowed_share = ratio(simulator_.end().target_time, outcome.length);
    outcome.intervals[meter[0].name] = meter[0].interval;
    if (const std::optional<run::Reading> reading = meter.read(0, closes))
      outcome.points.push_back({meter[0].name, reading->visits, reading->real});
    return outcome;
  }

  Instant now() const override { return simulator_.now(); }
  const run::Targets& targets() const override { return simulator_.targets(); }

 private:
  Simulator& simulator_;
  std::vector<run::Sample> samples_;
};

}  // namespace causal::testing
