#include "run/local/breakpoints.h"

#include <fmt/format.h>

#include "base/error.h"
#include "run/diagnosis/perf_probe.h"

namespace causal::run {

using protocol::CounterKind;
using protocol::kMostBreakpoints;

std::vector<symbols::FileAddress> entries_of(const Place& place, symbols::Binary& binary) {
  if (place.line) return binary.find_line(place.line->file, place.line->line).entries;
  std::vector<symbols::FileAddress> entries;
  for (const symbols::FunctionMatch& match : binary.find_function(place.text)) {
    entries.insert(entries.end(), match.entries.begin(), match.entries.end());
  }
  return entries;
}

bool Breakpoints::is_available() {
  if (!has_tried_ && session_.orders().period.get() > 0ns) cost_ = diagnosis::breakpoint_cost();
  has_tried_ = true;
  session_.orders().breakpoint_cost.set(cost());
  return cost_.has_value();
}

void Breakpoints::require() {
  if (!is_available()) {
    throw Error(
        "hardware breakpoints are not available",
        "They need perf events; `causal doctor` says why those are refused. Or put COZ_PROGRESS in the source.");
  }
}

std::size_t Breakpoints::count_visits(const std::string& name, const std::vector<protocol::CodeAddress>& addresses,
                                      CounterKind counter) {
  const bool is_latency = counter != CounterKind::kThroughput;
  if (is_latency && !protocol::kBreakpointsSignal)
    throw Error("this processor's breakpoints cannot time a pair of places",
                "Put COZ_BEGIN and COZ_END in the source.");
  require();
  if (set_.size() + addresses.size() > kMostBreakpoints) {
    throw Error(fmt::format("the four debug registers do not suffice: {} needs {}, and {} are free", name,
                            addresses.size(), kMostBreakpoints - set_.size()),
                "Each inlined or duplicated copy takes one. Name a place with fewer copies, or put COZ_PROGRESS in the "
                "source.");
  }
  protocol::Points& points = session_.ledger().points;
  const protocol::Point* point = points.find_or_add(name.c_str(), is_latency, true);
  if (point == nullptr)
    throw Error("there are too many progress points", fmt::format("Use at most {}.", protocol::Points::kCapacity));
  const auto index = static_cast<std::uint32_t>(point - points.all);
  for (const protocol::CodeAddress address : addresses) set_.push_back({address, index, counter});
  publish();
  return index;
}

void Breakpoints::watch_silent_latencies(const Meter& meter) {
  for (std::uint32_t index = 0; index < meter.size(); ++index) {
    if (!meter[index].is_latency || !meter[index].is_silent || !considered_.insert(index).second) continue;
    if (!protocol::kBreakpointsSignal || set_.size() + 2 > kMostBreakpoints || !is_available()) {
      unwatched_.push_back(meter[index].name);
      continue;
    }
    for (const CounterKind kind : {CounterKind::kBegin, CounterKind::kEnd}) set_.push_back({{}, index, kind, true});
    publish();
  }
}

void Breakpoints::stop_counting(std::size_t point, CounterKind counter) {
  std::erase_if(set_, [&](const protocol::Breakpoint& one) { return one.point == point && one.kind == counter; });
  publish();
}

void Breakpoints::publish() {
  protocol::Orders& orders = session_.orders();
  std::copy(set_.begin(), set_.end(), orders.breakpoints);
  orders.breakpoint_count.set(set_.size());
  orders.breakpoint_generation.fetch_add(1, std::memory_order_release);
}

Duration Breakpoints::time_lost(const Meter& meter) const {
  std::set<std::pair<std::uint32_t, CounterKind>> counted;
  double traps = 0;
  for (const protocol::Breakpoint& breakpoint : set_) {
    const bool is_new = counted.insert({breakpoint.point, breakpoint.kind}).second;
    if (is_new && breakpoint.point < meter.size()) traps += static_cast<double>(meter[breakpoint.point].visits);
  }
  return scaled(cost(), std::min(traps, 1e12));
}

}  // namespace causal::run
