#include "tools/bench/progress_points.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/files/installation.h"
#include "include/coz.h"
#include "protocol/seccomp.h"

namespace causal::bench {
namespace {

struct Visits {
  std::uint64_t count = 0;
  std::uint64_t time_sum = 0;
  bool untimed = false;

  void add(const tally::Point& point) {
    count += point.untimed_visits;
    untimed = untimed || point.untimed_visits != 0;
    for (const tally::Stripe& stripe : point.stripes) {
      count += stripe.visits;
      time_sum += stripe.time_sum;
    }
  }
};

struct Requests {
  Visits begins, ends;
};

// The mean latency needs no pairing: it is the sum of the ends' times less that of the begins', over their number.
void record_latency(const std::string& name, const Requests& requests, const Run& run, Result& result) {
  const auto& [begins, ends] = requests;
  const char* reason = begins.untimed || ends.untimed
                           ? "the program only counts its begins and ends; build it with our coz.h"
                       : begins.count == 0         ? "no request began"
                       : ends.count == 0           ? "no request ended"
                       : ends.count > begins.count ? "it has more ends than begins"
                                                   : nullptr;
  if (reason != nullptr) {
    result.record("latency " + name, Unit::kSeconds, std::nullopt, reason).is_of_work = true;
    return;
  }
  const std::uint64_t unfinished = (begins.count - ends.count) * static_cast<std::uint64_t>(run.end.count());
  const auto total = static_cast<double>(ends.time_sum + unfinished - begins.time_sum);
  result.record("latency " + name, Unit::kSeconds, total / static_cast<double>(begins.count) / 1e9).is_of_work = true;
}

}  // namespace

ProgressPoints::ProgressPoints() : memory_(sizeof(tally::Sheet)), preload_(installed_file("lib/libcausal-tally.so")) {}

std::vector<std::string> ProgressPoints::settings(const symbols::Executable& executable) const {
  std::vector<std::string> settings = preload_.settings(executable);
  settings.push_back(fmt::format("{}={}", tally::kAddressVariable, memory_.address_text()));
  return settings;
}

std::span<tally::Point> ProgressPoints::points() const {
  return {sheet().points, std::min<std::size_t>(sheet().claimed, tally::kMostPoints)};
}

void ProgressPoints::announce_processes_to(const std::string& socket_name) {
  sheet().seccomp_filters = protocol::seccomp_filters();
  socket_name.copy(sheet().socket_name, sizeof sheet().socket_name - 1);
}

void ProgressPoints::clear() {
  for (tally::Point& point : points()) {
    point.untimed_visits = 0;
    std::fill(std::begin(point.stripes), std::end(point.stripes), tally::Stripe{});
  }
}

void ProgressPoints::record(const Run& run, Result& result) const {
  std::map<std::string, Visits> throughputs;
  std::map<std::string, Requests> latencies;
  for (const tally::Point& point : points()) {
    const std::string name(point.name, strnlen(point.name, sizeof point.name));
    if (point.kind == COZ_COUNTER_TYPE_THROUGHPUT) throughputs[name].add(point);
    if (point.kind == COZ_COUNTER_TYPE_BEGIN) latencies[name].begins.add(point);
    if (point.kind == COZ_COUNTER_TYPE_END) latencies[name].ends.add(point);
  }
  // The sheet also holds the points of the other commands.
  for (const auto& [name, visits] : throughputs) {
    if (visits.count == 0 && result.find("throughput " + name) == nullptr) continue;
    result
        .record("throughput " + name, Unit::kPerSecond,
                static_cast<double>(visits.count) / std::chrono::duration<double>(run.wall).count())
        .is_of_work = true;
  }
  for (const auto& [name, requests] : latencies) {
    if (requests.begins.count + requests.ends.count == 0 && result.find("latency " + name) == nullptr) continue;
    record_latency(name, requests, run, result);
  }
}

}  // namespace causal::bench
