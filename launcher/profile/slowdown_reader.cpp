#include "profile/slowdown_reader.h"

#include <algorithm>
#include <cmath>

namespace causal::profile {
namespace {

constexpr double kLargestDose = 10;
constexpr double kLargestNumber = 1e17;
constexpr double kMostThreads = 1e6;

double number_in(const ParsedRecord& record, std::string_view key) {
  return static_cast<double>(std::clamp<long double>(record.number(key).value_or(0), 0, kLargestNumber));
}

double share_of(double time, Nanoseconds duration) {
  return std::clamp(time / static_cast<double>(duration.count()), 0.0, kMostThreads);
}

// From a list of number, time, number, time and so on.
template <class Id>
std::vector<std::pair<Id, double>> shares_in(const std::vector<double>& list, Nanoseconds duration,
                                             const std::unordered_map<double, Id>& ids) {
  std::vector<std::pair<Id, double>> shares;
  for (std::size_t i = 0; i + 1 < list.size(); i += 2) {
    if (const auto id = ids.find(list[i]); id != ids.end())
      shares.emplace_back(id->second, share_of(list[i + 1], duration));
  }
  return shares;
}

}  // namespace

void SlowdownReader::take_target(const ParsedRecord& record, TargetId target) {
  targets_.try_emplace(number_in(record, "target"), target);
}

void SlowdownReader::take_wait(const ParsedRecord& record, std::vector<WaitPlace>& waits) {
  if (!waits_.try_emplace(number_in(record, "wait"), waits.size()).second) return;
  waits.push_back({std::string(record.text("thread")), std::string(record.text("location")),
                   std::string(record.text("call")), std::string(record.text("text"))});
}

std::optional<Slowdown> SlowdownReader::read(const ParsedRecord& record,
                                             const std::function<PointId(std::string_view)>& point_named) const {
  Slowdown slowdown{.dose = number_in(record, "slowdown"),
                    .is_spell = number_in(record, "spell") != 0,
                    .start = Nanoseconds(std::llround(number_in(record, "start"))),
                    .duration = Nanoseconds(std::llround(number_in(record, "duration"))),
                    .block = static_cast<std::uint32_t>(std::min(number_in(record, "block"), 4e9)),
                    .doublings = static_cast<int>(std::min(number_in(record, "doublings"), 64.0))};
  if (record.has("control")) slowdown.role = Slowdown::Role::kControl;
  if (record.has("relative")) slowdown.role = Slowdown::Role::kRelative;
  const std::vector<std::string> names = record.texts("names");
  const std::vector<double> visits = record.numbers("visits");
  const std::vector<double> spans = record.numbers("spans");
  if (slowdown.dose < 1e-6 || slowdown.dose > kLargestDose || slowdown.duration.count() == 0 ||
      visits.size() != names.size() || spans.size() != names.size())
    return std::nullopt;
  for (const double number : record.numbers("pattern")) {
    const auto target = targets_.find(std::abs(number));
    if (target == targets_.end()) return std::nullopt;
    slowdown.pattern.push_back({target->second, number > 0});
  }
  if (slowdown.role != Slowdown::Role::kOfPair && slowdown.pattern.empty()) return std::nullopt;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (visits[i] < 1 || visits[i] > kLargestNumber || spans[i] < 1 || spans[i] > kLargestNumber) return std::nullopt;
    slowdown.measurements.push_back({point_named(names[i]), visits[i], spans[i]});
  }
  slowdown.held = share_of(number_in(record, "held"), slowdown.duration);
  slowdown.working = shares_in(record.numbers("working"), slowdown.duration, targets_);
  slowdown.waiting = shares_in(record.numbers("waiting"), slowdown.duration, waits_);
  return slowdown;
}

}  // namespace causal::profile
