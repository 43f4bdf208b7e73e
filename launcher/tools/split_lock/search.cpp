#include "tools/split_lock/search.h"

#include <fmt/format.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/files/small_file.h"
#include "counters/remarks.h"
#include "counters/sampler.h"
#include "tools/split_lock/evidence.h"
#include "tools/split_lock/model_events.h"

namespace causal::split_lock {
namespace {

using counters::Place;
using ByPlace = std::map<Place, Tally>;

constexpr std::uint64_t kNanosecondsPerSecond = 1'000'000'000;

// The plan that counts split locks, or else the reason that there is none.
std::pair<std::optional<counters::Plan>, std::string> counter_plan(const Settings& settings) {
  const counters::CpuModel cpu = counters::cpu_model(read_small_file("/proc/cpuinfo"));
  const auto event = settings.event ? counters::named_event(*settings.event) : event_for(cpu, counters::hybrid_pmus());
  if (!event)
    return {std::nullopt, fmt::format("no event is known for family {:#x}, model {:#x}", cpu.family, cpu.model)};
  const counters::Plan plan({{*event}});
  if (!plan.reason(0).empty()) return {std::nullopt, plan.reason(0)};
  if (plan.events()[0].partial && !settings.method && !settings.event) {
    return {std::nullopt, "only some of this processor's cores have the event (--method counter counts on those)"};
  }
  return {plan, ""};
}

std::map<std::string, Share> shares(const ByPlace& samples, const ByPlace& hits, bool by_cpu) {
  std::map<std::string, Share> rows{{"all", {}}};
  for (const auto& [place, tally] : samples) {
    const std::string label = by_cpu ? fmt::format("cpu {}", place.cpu) : fmt::format("thread {}", place.thread);
    for (Share* share : {&rows[label], &rows["all"]}) {
      share->all += tally;
      if (hits.contains(place)) share->hits += hits.at(place);
    }
  }
  std::erase_if(rows, [](const auto& row) { return row.second.hits.samples == 0 && row.first != "all"; });
  return rows;
}

// An inherited counter gives one sum for a command and all that it starts, but its samples name their threads.
counters::CountRows with_threads(counters::CountRows rows, const ByPlace& samples) {
  std::map<pid_t, double> estimates;
  for (const auto& [place, tally] : samples) estimates[place.thread] += static_cast<double>(tally.weight);
  if (estimates.size() < 2) return rows;
  const counters::Count sum = rows.back().counts[0];
  for (const auto& [thread, estimate] : estimates) {
    const counters::Count count{estimate / (sum.scaled ? sum.running.value_or(1) : 1), sum.running, true};
    rows.insert(rows.end() - 1, {fmt::format("thread {}", thread), {count}});
  }
  return rows;
}

void explain_timer(Findings& findings, std::uint64_t unexamined) {
  const auto samples = static_cast<double>(findings.tally.samples);
  if (static_cast<double>(unexamined) >= 0.01 * samples && unexamined > 0) {
    findings.notes.push_back(
        fmt::format("{} of the {} samples could not be judged: they are in generated, 32-bit or "
                    "unreadable code, or at a lock whose address is unknown",
                    unexamined, findings.tally.samples));
  }
  if (findings.found) return;
  // The rule of three: with no hit in n samples, the share is below 3/n at 95%.
  findings.notes.push_back(
      samples < 30
          ? fmt::format("only {} samples were taken, which says little; use a longer run", findings.tally.samples)
          : fmt::format("split locks that took {:.2g}% of the time in user mode would have been seen 19 times in 20",
                        300 / samples));
}

void explain_counter(Findings& findings) {
  const counters::Count& count = findings.total.counts.back().counts[0];
  counters::Remarks remarks;
  remarks.add(findings.event, count.reason, count.scaled, count.running);
  for (const std::string& note : remarks.notes()) findings.notes.push_back(note);
  findings.found = findings.found || count.value > 0;
  if (findings.found && findings.sites.empty())
    findings.notes.emplace_back("no sample was taken; lower -T to see the sites");
}

}  // namespace

Findings search(counters::Watch& watch, const Settings& settings, const Listener& listener) {
  std::optional<counters::Plan> plan;
  std::string obstacle;
  if (settings.method != Method::kTimer) std::tie(plan, obstacle) = counter_plan(settings);
  if (!plan && (settings.method == Method::kCounter || settings.event || watch.modes().guests_only)) {
    throw Error(
        obstacle.empty() ? "timer samples cannot see into guests" : "split locks cannot be counted: " + obstacle,
        "Without --method counter, --event and --exclude-host, they are found from timer samples.");
  }
  const counters::Event event =
      plan ? plan->events()[0] : counters::make_event("cpu-clock", {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK});
  Findings findings{.method = plan ? Method::kCounter : Method::kTimer,
                    .event = event.name,
                    .period = plan ? settings.event_period : kNanosecondsPerSecond / settings.frequency,
                    .policy = kernel_policy()};
  if (!obstacle.empty()) findings.notes.push_back("split locks were sampled in user mode, not counted: " + obstacle);

  counters::Modes modes = watch.modes();
  modes.kernel = modes.kernel && plan;
  const counters::SampleLayout layout{settings.chains.user || settings.chains.kernel, kRegisterMask,
                                      settings.chains.user ? kStackBytes : 0};
  const counters::Sampling sampling{findings.period, layout, watch.ring_pages(), !plan};
  counters::Sampler sampler(event, sampling, watch.places(), modes);
  if (!sampler.reason().empty()) throw Error("cannot take samples: " + sampler.reason(), "");
  std::optional<counters::CountLog> log;
  if (plan) log.emplace(*plan, watch);

  Evidence evidence(findings.method, sampler.spaces(), settings.chains);
  std::uint64_t hits = 0;
  ByPlace samples, recent_samples, recent_hits;
  const auto start = std::chrono::steady_clock::now().time_since_epoch();
  const auto consume = [&](const counters::Sample& sample, std::chrono::nanoseconds time) {
    if (hits == settings.most_hits) return;
    const Place place{sample.thread, sample.cpu};
    const std::int64_t span = log ? 0 : std::max<std::int64_t>(sample.since_last.count(), 0);
    const Tally tally{1, std::max(findings.period, static_cast<std::uint64_t>(span))};
    for (Tally* sum : {&findings.tally, &samples[place], &recent_samples[place]}) *sum += tally;
    const auto point = evidence.add(sample, time, tally.weight);
    if (!point) return;
    recent_hits[place] += tally;
    if (++hits == settings.most_hits) watch.stop();
    if (!listener.hit) return;
    listener.hit({std::chrono::duration<double>(time - start).count(), sample, evidence.locator().site_at(*point)});
  };
  const auto poll = [&] {
    sampler.drain(consume);
    evidence.poll();
  };
  const bool by_cpu = watch.places().front().cpu >= 0;
  const auto counts = [&](counters::CountRows rows, const ByPlace& sampled) {
    return modes.from_exec ? with_threads(std::move(rows), sampled) : rows;
  };
  const auto close_interval = [&](double seconds) {
    findings.intervals.push_back(log ? Period{seconds, counts(log->close_interval(), recent_samples)}
                                     : Period{seconds, {}, shares(recent_samples, recent_hits, by_cpu)});
    recent_samples.clear();
    recent_hits.clear();
    listener.interval(findings);
  };
  findings.exit = watch.run({poll, close_interval});

  findings.total.end = watch.seconds();
  if (log) findings.total.counts = log->totals();
  sampler.finish(consume);
  evidence.poll();
  if (log) findings.total.counts = counts(std::move(findings.total.counts), samples);
  if (!log) findings.total.shares = shares(samples, evidence.hits(), by_cpu);
  findings.sites = evidence.findings();
  findings.found = std::any_of(findings.sites.begin(), findings.sites.end(), [](const auto& s) { return s.confirmed; });
  for (const std::string& note : sampler.notes()) findings.notes.push_back(note);
  if (log) {
    explain_counter(findings);
  } else {
    explain_timer(findings, evidence.unexamined());
  }
  return findings;
}

}  // namespace causal::split_lock
