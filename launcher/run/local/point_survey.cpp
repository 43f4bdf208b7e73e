#include "run/local/point_survey.h"

#include <cmath>
#include <deque>

namespace causal::run {
namespace {

constexpr Duration kFirstLook = 60ms;
constexpr Duration kSecondLook = 250ms;
constexpr Duration kThoroughLook = 1s;
constexpr std::size_t kMostFunctions = 24;
constexpr std::size_t kMostLines = 12;
constexpr std::size_t kMostStandIns = 40;
constexpr std::size_t kMostComparisons = 4;
constexpr double kLeastRateOfStandIn = 30;  // A rarer one would take seconds to compare.
constexpr std::size_t kMostFit = 8;
// A function through which this share of the work passes is a unit of work. Otherwise lines are tried too.
constexpr double kShareOfUnit = 0.3;
// With no better place, traps may halve the program's speed.
constexpr double kMostBearableTrapShare = 0.5;

class Surveyor {
 public:
  Surveyor(LocalProgram& program, Recorder& recorder, const RecentStacks& recent, SurveyDepth depth)
      : program_(program), trials_(program, recorder), recent_(recent), is_thorough_(depth == SurveyDepth::kThorough) {}

  Survey run() {
    const auto has_leader = [&] { return leader() != nullptr; };
    try_until(has_leader, choose(recent_.places(), false, kMostFunctions), Patience::kForStalls);
    if (!has_leader() || leader()->place.share < kShareOfUnit) {
      std::vector<BusyPlace> lines = choose(recent_.places(), true, kMostLines);
      const double to_beat = has_leader() ? leader()->place.share : 0;
      std::erase_if(lines, [&](const BusyPlace& line) { return line.share <= to_beat; });
      try_until([&] { return has_leader() && leader()->place.is_line; }, lines, Patience::kForStalls);
    }
    if (has_leader() && leader()->outcome == Outcome::kTooFrequent) find_stand_in(*leader());
    if (is_thorough_) look_again();
    const auto has_enough = [&] { return fit().size() >= (is_thorough_ ? kMostFit : 1); };
    try_until(has_enough, choose(recent_.places(), false, kMostFunctions));
    if (fit().empty()) try_until(has_enough, choose(recent_.places(), true, kMostLines));
    look_again();
    return result();
  }

 private:
  using Outcome = PlaceTrial::Outcome;
  using Patience = PointTrials::Patience;

  std::vector<BusyPlace> choose(std::vector<BusyPlace> places, bool lines, std::size_t most) const {
    std::erase_if(places, [&](const BusyPlace& place) { return place.is_line != lines; });
    places.resize(std::min(places.size(), most));
    return places;
  }

  // The busiest place that is reached again and again.
  PlaceTrial* leader() {
    PlaceTrial* best = nullptr;
    for (PlaceTrial& trial : all_) {
      const bool repeats = trial.outcome == Outcome::kFit || trial.outcome == Outcome::kTooFrequent;
      if (repeats && (best == nullptr || trial.place.share > best->place.share)) best = &trial;
    }
    return best;
  }

  // Null if it has been tried, or cannot be.
  PlaceTrial* admit(const BusyPlace& place) {
    if (std::ranges::any_of(all_, [&](const PlaceTrial& other) { return other.place.name == place.name; }))
      return nullptr;
    const NamedPlaces& places = program_.places();
    const auto addresses =
        place.is_line ? places.addresses_of(Place::parse(place.name)) : places.symbols_named(place.name);
    if (addresses.empty() || std::ranges::find(all_, addresses, &PlaceTrial::addresses) != all_.end()) return nullptr;
    PlaceTrial& trial = all_.emplace_back(PlaceTrial{place, addresses});
    if (addresses.size() > protocol::kMostBreakpoints) trial.outcome = Outcome::kTooManyCopies;
    return trial.outcome == Outcome::kUntried ? &trial : nullptr;
  }

  // Takes the first ones that fit the registers together.
  std::vector<PlaceTrial*> take_batch(std::deque<PlaceTrial*>& waiting) const {
    std::vector<PlaceTrial*> batch;
    std::size_t free = program_.breakpoints().free_registers();
    for (; !waiting.empty() && waiting.front()->addresses.size() <= free; waiting.pop_front())
      free -= batch.emplace_back(waiting.front())->addresses.size();
    if (batch.empty()) waiting.clear();
    return batch;
  }

  void try_until(const std::function<bool()>& is_done, const std::vector<BusyPlace>& places,
                 Patience patience = Patience::kForWork) {
    std::deque<PlaceTrial*> waiting;
    for (auto next = places.begin(); goes_on_ && (!waiting.empty() || (next != places.end() && !is_done()));) {
      for (; next != places.end() && waiting.size() < protocol::kMostBreakpoints && !is_done(); ++next) {
        if (PlaceTrial* trial = admit(*next)) waiting.push_back(trial);
      }
      goes_on_ = trials_.judge(take_batch(waiting), kFirstLook, patience);
    }
  }

  // What is reached now and then within a frequent place, such as the filling of a buffer, may keep step with it.
  void find_stand_in(PlaceTrial& frequent) {
    std::set<const PlaceTrial*> compared;
    const auto has_stand_in = [&] {
      for (PlaceTrial* trial : fit()) {
        const bool fits =
            trial->addresses.size() + frequent.addresses.size() <= program_.breakpoints().free_registers();
        if (goes_on_ && fits && trial->visits_per_second >= kLeastRateOfStandIn && compared.size() < kMostComparisons &&
            is_only_within(trial->place, frequent.place) && compared.insert(trial).second)
          goes_on_ = trials_.compare(frequent, *trial);
        if (trial->stands_in_for.empty()) continue;
        if (goes_on_ && !is_thorough_ && seen_again_.insert(trial).second)
          goes_on_ = trials_.judge({trial}, kSecondLook, Patience::kForStalls);
        if (trial->outcome == Outcome::kFit) return true;
      }
      return false;
    };
    for (const bool lines : {false, true}) {
      // The least busy are the most likely to be rare.
      std::vector<BusyPlace> within = choose(recent_.places(frequent.place.name), lines, SIZE_MAX);
      std::ranges::reverse(within);
      try_until(has_stand_in, choose(within, lines, kMostStandIns));
    }
  }

  // Another caller's visits would follow other work.
  bool is_only_within(const BusyPlace& place, const BusyPlace& caller) const {
    const double within = seconds_of(place.name, recent_.places(caller.name));
    return within > 0.9 * seconds_of(place.name, recent_.places());
  }

  // Among places that are about as busy and as steady, the one at a few hundred a second measures best for its cost.
  double merit(const PlaceTrial& trial) const {
    const auto frequent = std::ranges::find(all_, trial.stands_in_for, [](auto& other) { return other.place.name; });
    const double share = frequent != all_.end() ? frequent->place.share : trial.place.share;
    return share - trial.trap_share - 0.1 * std::min(trial.variation, 2.0) -
           0.05 * std::abs(std::log10(trial.visits_per_second / 500));
  }

  std::vector<PlaceTrial*> fit() {
    std::vector<PlaceTrial*> found;
    for (PlaceTrial& trial : all_) {
      if (trial.outcome == Outcome::kFit) found.push_back(&trial);
    }
    std::ranges::stable_sort(found, std::greater(), [&](const PlaceTrial* trial) { return merit(*trial); });
    return found;
  }

  // A first look may have fallen on a burst, or on the end of a phase.
  void look_again() {
    for (;;) {
      std::vector<PlaceTrial*> best = fit();
      best.resize(std::min(best.size(), is_thorough_ ? kMostFit : 1));
      std::erase_if(best, [&](const PlaceTrial* trial) { return seen_again_.contains(trial); });
      std::deque waiting(best.begin(), best.end());
      const std::vector<PlaceTrial*> batch = take_batch(waiting);
      if (batch.empty() || !goes_on_) return;
      seen_again_.insert(batch.begin(), batch.end());
      goes_on_ = trials_.judge(batch, is_thorough_ ? kThoroughLook : kSecondLook, Patience::kForStalls);
    }
  }

  PlaceTrial* least_frequent() {
    PlaceTrial* busiest = leader();
    if (busiest == nullptr || !goes_on_ || busiest->addresses.size() > program_.breakpoints().free_registers())
      return nullptr;
    const double at_first = busiest->trap_share;  // Either look may have met a stall.
    goes_on_ = trials_.weigh(*busiest);
    return std::max(at_first, busiest->trap_share) <= kMostBearableTrapShare ? busiest : nullptr;
  }

  Survey result() {
    std::vector<PlaceTrial*> best = fit();
    PlaceTrial* busiest = leader();
    const auto had_one_look = [&](const PlaceTrial* trial) { return !seen_again_.contains(trial); };
    if (!std::ranges::all_of(best, had_one_look)) std::erase_if(best, had_one_look);
    // A fit place that keeps step with little of the work is worse than a costly one.
    const bool has_unit = !best.empty() && (!best.front()->stands_in_for.empty() ||
                                            2 * best.front()->place.share >= busiest->place.share);
    if (PlaceTrial* bearable = has_unit ? nullptr : least_frequent()) best.insert(best.begin(), bearable);
    Survey survey{.goes_on = goes_on_};
    for (const PlaceTrial& trial : all_) {
      if (trial.outcome != Outcome::kUntried && trial.outcome != Outcome::kFit &&
          std::ranges::find(best, &trial) == best.end())
        survey.near_misses.push_back(trial);
    }
    std::ranges::stable_sort(survey.near_misses, std::greater(), [](const PlaceTrial& one) { return one.place.share; });
    for (const PlaceTrial* trial : best) survey.fit.push_back(*trial);
    return survey;
  }

  LocalProgram& program_;
  PointTrials trials_;
  const RecentStacks& recent_;
  const bool is_thorough_;
  std::deque<PlaceTrial> all_;
  std::set<const PlaceTrial*> seen_again_;
  bool goes_on_ = true;
};

}  // namespace

Survey survey_points(LocalProgram& program, Recorder& recorder, const RecentStacks& recent, SurveyDepth depth) {
  program.begin({});
  program.set_trying_places(true);
  Survey survey = Surveyor(program, recorder, recent, depth).run();
  program.set_trying_places(false);
  return survey;
}

// A program that mostly waits takes longer to show its work.
bool is_ready_for_survey(const RecentStacks& recent, Duration elapsed) {
  const std::vector<BusyPlace> places = recent.places();
  return !places.empty() && places.front().seconds >= (elapsed < 1500ms ? 0.2 : 0.02);
}

}  // namespace causal::run
