#include "run/local/point_trials.h"

#include <fmt/format.h>

#include <cmath>

namespace causal::run {
namespace {

using Outcome = PlaceTrial::Outcome;

constexpr Duration kTimeToArm = 5ms;  // A thread sets its breakpoints at its next sample or call.
constexpr Duration kTrialPoll = 4ms;
constexpr Duration kLongestWindow = 1500ms;
constexpr Duration kWeighingTime = 150ms;
constexpr Duration kLongestComparison = 600ms;
constexpr std::uint64_t kVisitsOfFitPlace = 6;
// A place is too rare if it has fewer than two visits in this time, although it runs for half of that.
constexpr double kLongestVisitSeconds = 0.2;
// A place's traps may add this share to the time that the program has for itself. A burst is spread over the time
// below.
constexpr double kMostTrapShare = 0.25;
constexpr Duration kBurst = 40ms;
constexpr double kMostTrapCostError = 1.5;  // As a factor.
// Threads may visit a breakpoint for a moment after it was withdrawn, so a point is not used again at once.
constexpr unsigned kTrialPoints = 32;

double variation_of(const std::vector<protocol::Stamp>& stamps) {
  constexpr Duration kMoment = 20ms;
  double count = 0, sum = 0, squares = 0;
  for (std::size_t from = 0, to = 1; to < stamps.size(); ++to) {
    if (stamps[to].real - stamps[from].real < kMoment) continue;
    const double cost =
        ratio(stamps[to].real - stamps[from].real, 1s) / static_cast<double>(stamps[to].visits - stamps[from].visits);
    ++count, sum += cost, squares += cost * cost;
    from = to;
  }
  return count < 2 ? 0 : std::sqrt(std::max(squares * count / (sum * sum) - 1, 0.0));
}

}  // namespace

// Its places are counted for as long as it lives.
class PointTrials::Window {
 public:
  Window(PointTrials& owner, const std::vector<PlaceTrial*>& trials)
      : program_(owner.program_), recorder_(owner.recorder_), recent_(recorder_.recording().stacks()) {
    goes_on_ = recorder_.keep_budget();
    for (const PlaceTrial* trial : trials) {
      const std::string name = fmt::format("{}{}", Meter::kTrialMark, owner.points_used_++ % kTrialPoints);
      counts_[trial].point = program_.breakpoints().count_visits(name, trial->addresses);
    }
    goes_on_ = goes_on_ && recorder_.wait_until(real_time() + kTimeToArm);
    program_.meter().poll(opened_ = polled_ = real_time());
    program_.meter().begin_slice(opened_);
    for (auto& [trial, count] : counts_) count.before = program_.meter()[count.point].visits;
  }

  ~Window() {
    program_.meter().begin_slice(Instant::max());
    for (const auto& [trial, count] : counts_) program_.breakpoints().stop_counting(count.point);
  }

  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  bool goes_on() const { return goes_on_; }
  Duration length() const { return std::max(polled_ - opened_, 1ns); }

  void go_on() {
    goes_on_ = goes_on_ && recorder_.poll(real_time() + std::max(kTrialPoll, length() / 10));
    program_.meter().poll(polled_ = real_time());
    places_.reset();
  }

  std::uint64_t visits(const PlaceTrial* trial) const {
    return program_.meter()[counts_.at(trial).point].visits - counts_.at(trial).before;
  }

  bool is_too_frequent(const PlaceTrial* trial) const {
    return trap_time(trial) > scaled(std::max(length() - trapped(), kBurst), kMostTrapShare);
  }

  // A place that does not run just now, as between two bursts, is not.
  bool is_too_rare(const PlaceTrial* trial) {
    return visits(trial) < 2 && is_long() && seconds_of(trial->place.name, places()) > kLongestVisitSeconds / 2;
  }

  bool has_seen_work() { return is_long() && !places().empty() && places().front().seconds > kLongestVisitSeconds / 2; }

  void measure(PlaceTrial& trial) const {
    trial.is_rate_exact = !is_too_frequent(&trial);
    trial.visits_per_second =
        static_cast<double>(visits(&trial)) / ratio(std::max(length() - trapped(), length() / 2), 1s);
    trial.variation = variation_of(program_.meter().stamps(counts_.at(&trial).point));
    trial.trap_share = ratio(trap_time(&trial), length());
  }

 private:
  struct Count {
    std::size_t point = 0;
    std::uint64_t before = 0;
  };

  bool is_long() const { return ratio(length(), 1s) >= kLongestVisitSeconds; }
  const std::vector<BusyPlace>& places() { return places_ ? *places_ : places_.emplace(recent_.places()); }
  double threads() const { return std::max(recorder_.recording().busy_threads(), 1.0); }

  // For each of the threads that visit it.
  Duration trap_time(const PlaceTrial* trial) const {
    const auto visitors = static_cast<double>(program_.meter().visitors(counts_.at(trial).point));
    return scaled(program_.breakpoints().cost(),
                  static_cast<double>(visits(trial)) / std::clamp(visitors, 1.0, threads()));
  }

  Duration trapped() const {
    Duration sum{};
    for (const auto& [trial, count] : counts_) sum += trap_time(trial);
    return sum;
  }

  LocalProgram& program_;
  Recorder& recorder_;
  RecentStacks recent_;
  std::optional<std::vector<BusyPlace>> places_;
  std::map<const PlaceTrial*, Count> counts_;
  Instant opened_, polled_;
  bool goes_on_ = true;
};

bool PointTrials::judge(std::vector<PlaceTrial*> trials, Duration least, Patience patience) {
  while (!trials.empty()) {
    Window window(*this, trials);
    const auto is_too_frequent = [&](PlaceTrial* trial) { return window.is_too_frequent(trial); };
    const auto is_known = [&](PlaceTrial* trial) {
      return window.visits(trial) >= kVisitsOfFitPlace || window.is_too_rare(trial);
    };
    const auto is_over = [&] {
      if (patience == Patience::kForWork && window.length() >= least && window.has_seen_work()) return true;
      return window.length() >= least && (window.length() >= kLongestWindow || std::ranges::all_of(trials, is_known));
    };
    while (window.goes_on() && std::ranges::none_of(trials, is_too_frequent) && !is_over()) window.go_on();

    const bool was_disturbed = std::ranges::any_of(trials, is_too_frequent);
    std::erase_if(trials, [&](PlaceTrial* trial) {
      if (was_disturbed && !is_too_frequent(trial)) return false;
      if (!window.goes_on() && (window.length() < least / 3 || !is_known(trial))) return true;
      window.measure(*trial);
      trial->outcome = is_too_frequent(trial)                                  ? Outcome::kTooFrequent
                       : window.visits(trial) >= 3                             ? Outcome::kFit
                       : window.is_too_rare(trial) || window.visits(trial) > 0 ? Outcome::kTooRare
                                                                               : Outcome::kGone;
      return true;
    });
    if (!window.goes_on()) return false;
  }
  return true;
}

bool PointTrials::weigh(PlaceTrial& frequent) {
  Window window(*this, {&frequent});
  while (window.goes_on() && window.length() < kWeighingTime) window.go_on();
  if (window.visits(&frequent) > 0) window.measure(frequent);
  return window.goes_on();
}

bool PointTrials::compare(PlaceTrial& frequent, PlaceTrial& fit) {
  Window window(*this, {&frequent, &fit});
  const auto is_over = [&] {
    return window.length() >= (window.visits(&fit) >= kVisitsOfFitPlace ? kWeighingTime : kLongestComparison);
  };
  while (window.goes_on() && !is_over()) window.go_on();
  if (window.visits(&fit) < kVisitsOfFitPlace || !window.is_too_frequent(&frequent)) return window.goes_on();
  window.measure(frequent);
  const double kept = static_cast<double>(window.visits(&fit)) / ratio(window.length(), 1s) / fit.visits_per_second;
  // A trap's cost is known only roughly, and so is the share of its speed that the program has left.
  const double least = (1 - kMostTrapCostError * frequent.trap_share) / 2;
  if (kept < least || kept > 1 - frequent.trap_share / 2) return window.goes_on();
  fit.stands_in_for = frequent.place.name;
  frequent.visits_per_second = static_cast<double>(window.visits(&frequent)) / ratio(window.length(), 1s) / kept;
  frequent.is_rate_exact = true;
  return window.goes_on();
}

}  // namespace causal::run
