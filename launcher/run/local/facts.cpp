// What a local program tells the diagnosis.
#include "run/local/local_program.h"

namespace causal::run {

void LocalProgram::fill_in(diagnosis::Facts& facts) {
  const protocol::Health& health = session_.ledger().health;
  facts.end_to_end = options_.end_to_end;
  facts.only_baselines = options_.speedups == std::vector{0.0};
  facts.by_function = options_.kinds.contains(profile::TargetKind::kFunction);
  facts.processes = session_.ledger().processes.get();
  facts.lost_switch_records = health.lost_switch_records.get();
  facts.sandboxed_processes = session_.ledger().sandboxed_processes.get();
  facts.timer_threads = health.timer_threads.get();
  facts.perf_error = health.perf_error.get();
  facts.unsampled_threads = health.unsampled_threads.get();
  facts.failed_breakpoints = health.failed_breakpoints.get();
  facts.total_lateness += std::clamp<Duration>(session_.ledger().usual_lateness.get(), 0ns, 1ms);
  ++facts.looks;
  facts.brief_spinners = health.brief_spinners.get();
  facts.lock_fights = health.lock_fights.get();
  facts.brief_lock_waits = health.brief_lock_waits.get();
  facts.restless_threads = health.restless_threads.get();
  facts.lost_samples = session_.lost_samples();

  facts.in_scope = in_scope_;
  facts.out_of_scope.clear();
  for (const auto& [file, spent] : out_of_scope_) {
    facts.out_of_scope.push_back({file != nullptr ? file->path : "", spent,
                                  file != nullptr && file->in_scope && !file->binary->has_debug_info()});
  }
  std::sort(facts.out_of_scope.begin(), facts.out_of_scope.end(),
            [](const auto& a, const auto& b) { return a.time > b.time; });
  facts.by_binary.clear();
  for (const auto& [file, spent] : by_running_binary_) facts.by_binary[file != nullptr ? file->path : ""] += spent;
  facts.has_scope_patterns =
      !options_.scope.binaries.empty() || !options_.scope.sources.empty() || !options_.scope.excluded.empty();
  facts.places_not_found.clear();
  for (const ProgressPlace& place : options_.progress) {
    if (places_.has_found(place)) continue;
    facts.places_not_found.push_back(place.text);
    if (facts.is_over && !place.line) facts.close_names[place.text] = close_names(place.text, places_.binaries());
  }
  for (const Place& place : options_.fixed) {
    if (!code_.has_found(place) && !attributor_.has_found(place)) facts.places_not_found.push_back(place.text);
  }
  if (options_.caller && !code_.has_found(*options_.caller)) facts.places_not_found.push_back(options_.caller->text);

  facts.has_outside_load = has_outside_load();
  facts.visits = meter_.visits();
  facts.is_trying_places = is_trying_places_;
  facts.paced_latencies = facts.paced_throughputs = facts.unended_latencies = facts.overtaken_latencies = {};
  for (std::size_t index = 0; index < meter_.size(); ++index) {
    const Meter::Point& point = meter_[index];
    if (point.is_paced) (point.is_latency ? facts.paced_latencies : facts.paced_throughputs).push_back(point.name);
    if (point.is_overtaken) facts.overtaken_latencies.push_back(point.name);
    if (point.is_latency && session_.ledger().points.all[index].requests.unmatched.get() > point.visits / 10)
      facts.unended_latencies.push_back(point.name);
  }
  facts.refused_points = session_.ledger().points.refused.get();
  facts.coarse_latencies = breakpoints_.unwatched();
  if (!facts.is_trying_places)
    facts.breakpoint_share = ratio(breakpoints_.time_lost(meter_), std::max(facts.elapsed, facts.in_scope));
}

}  // namespace causal::run
