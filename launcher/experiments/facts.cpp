#include "experiments/facts.h"

namespace causal::experiments {

void read_facts(Laboratory& lab, diagnosis::Facts& facts) {
  const session::Health& health = lab.session.ledger().health;
  const Question& question = lab.question;
  facts.end_to_end = question.end_to_end;
  facts.only_baselines = question.speedups == std::vector{0.0};
  facts.by_function = question.kinds.contains(profile::TargetKind::kFunction);
  facts.processes = health.processes.get();
  facts.lost_switch_records = health.lost_switch_records.get();
  facts.sandboxed_processes = health.sandboxed_processes.get();
  facts.timer_threads = health.timer_threads.get();
  facts.perf_error = health.perf_error.get();
  facts.unsampled_threads = health.unsampled_threads.get();
  facts.failed_breakpoints = health.failed_breakpoints.get();
  facts.total_lateness += std::clamp<Duration>(lab.session.ledger().usual_lateness.get(), 0ns, 1ms);
  ++facts.looks;
  facts.brief_spinners = health.brief_spinners.get();
  facts.lock_fights = health.lock_fights.get();
  facts.brief_lock_waits = health.brief_lock_waits.get();
  facts.restless_threads = health.restless_threads.get();
  facts.lost_samples = lab.session.lost_samples();

  facts.in_scope = lab.book.in_scope();
  facts.out_of_scope.clear();
  for (const auto& [file, spent] : lab.book.out_of_scope()) {
    facts.out_of_scope.push_back({file != nullptr ? file->path : "", spent,
                                  file != nullptr && file->in_scope && !file->binary->has_debug_info()});
  }
  std::sort(facts.out_of_scope.begin(), facts.out_of_scope.end(),
            [](const auto& a, const auto& b) { return a.time > b.time; });
  facts.has_scope_patterns =
      !question.scope.binaries.empty() || !question.scope.sources.empty() || !question.scope.excluded.empty();
  facts.places_not_found = lab.places_not_found();

  facts.visits = 0;
  facts.paced_latencies = facts.paced_throughputs = facts.unended_latencies = facts.overtaken_latencies = {};
  for (std::size_t index = 0; index < lab.meter.size(); ++index) {
    const Meter::Point& point = lab.meter[index];
    facts.visits += point.visits;
    if (point.is_paced) (point.is_latency ? facts.paced_latencies : facts.paced_throughputs).push_back(point.name);
    if (point.is_overtaken) facts.overtaken_latencies.push_back(point.name);
    if (point.is_latency && lab.session.ledger().points.all[index].requests.unmatched.get() > point.visits / 10)
      facts.unended_latencies.push_back(point.name);
  }
  facts.refused_points = lab.session.ledger().points.refused.get();
  facts.coarse_latencies = lab.breakpoints.unwatched();
  facts.breakpoint_share = ratio(lab.breakpoints.time_lost(lab.meter), std::max(facts.elapsed, facts.in_scope));
}

}  // namespace causal::experiments
