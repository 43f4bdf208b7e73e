#include "run/local/point_survey.h"

#include <cmath>
#include <deque>

namespace causal::run {
namespace {

constexpr Duration kSamplingTime = 250ms;
constexpr Duration kTimeToArm = 6ms;
constexpr Duration kShortestTrial = 30ms;
constexpr Duration kLongestTrial = 300ms;
constexpr std::size_t kEnoughStamps = 16;
constexpr std::size_t kMostCandidates = 48;
constexpr std::ptrdiff_t kMostFunctions = 32;
// Above this the traps themselves take a tenth of a thread's time.
constexpr double kMostVisitsPerSecond = 20'000;

struct Candidate {
  Suggestion suggestion;
  std::vector<protocol::CodeAddress> addresses;
};

// Functions come first, as a unit of work usually is one. Lines serve where everything was inlined into a loop.
std::deque<Candidate> find_candidates(const LocalProgram& program, const Recording& recording) {
  std::vector<TargetId> targets = recording.sampled();
  std::ranges::stable_sort(targets, std::greater(), [&](TargetId id) { return recording.activity(id); });
  const auto is_function = [&](TargetId id) { return program.targets()[id].kind == profile::TargetKind::kFunction; };
  const auto lines = std::stable_partition(targets.begin(), targets.end(), is_function);
  targets.erase(targets.begin() + std::min(lines - targets.begin(), kMostFunctions), lines);
  std::deque<Candidate> candidates;
  std::set<std::vector<protocol::CodeAddress>> seen;
  for (const TargetId id : targets) {
    const profile::Target& target = program.targets()[id];
    const std::string place = is_function(id) ? target.function : target.location;
    if (candidates.size() == kMostCandidates) break;
    if (place == "main") continue;
    const std::vector<protocol::CodeAddress> addresses = program.places().addresses_of(Place::parse(place));
    if (addresses.empty() || addresses.size() > protocol::kMostBreakpoints || !seen.insert(addresses).second) continue;
    candidates.push_back({{.place = place, .function = target.function, .registers = addresses.size()}, addresses});
  }
  return candidates;
}

std::optional<Suggestion> judge(Suggestion suggestion, const std::vector<protocol::Stamp>& stamps) {
  if (stamps.size() < 3) return std::nullopt;
  double sum = 0, squares = 0;
  for (std::size_t i = 1; i < stamps.size(); ++i) {
    const double gap = ratio(stamps[i].virtual_time - stamps[i - 1].virtual_time, 1s) /
                       static_cast<double>(stamps[i].visits - stamps[i - 1].visits);
    sum += gap;
    squares += gap * gap;
  }
  const auto gaps = static_cast<double>(stamps.size() - 1);
  const double seconds = ratio(stamps.back().virtual_time - stamps.front().virtual_time, 1s);
  if (seconds <= 0 || sum <= 0) return std::nullopt;
  suggestion.visits_per_second = static_cast<double>(stamps.back().visits - stamps.front().visits) / seconds;
  suggestion.variation = std::sqrt(std::max(squares * gaps / (sum * sum) - 1, 0.0));
  return suggestion.visits_per_second <= kMostVisitsPerSecond ? std::optional(suggestion) : std::nullopt;
}

// Returns false once the program is over.
bool try_some(LocalProgram& program, Recorder& recorder, std::deque<Candidate>& candidates,
              std::vector<Suggestion>& found) {
  std::map<std::size_t, Suggestion> trials;
  program.breakpoints().clear();
  for (std::size_t used = 0;
       !candidates.empty() && used + candidates.front().addresses.size() <= protocol::kMostBreakpoints;
       candidates.pop_front()) {
    const Candidate& candidate = candidates.front();
    trials[program.breakpoints().count_visits(candidate.suggestion.place, candidate.addresses)] = candidate.suggestion;
    used += candidate.addresses.size();
  }
  program.begin({});
  const Instant opens = real_time() + kTimeToArm;
  program.meter().begin_slice(opens);
  bool goes_on = true;
  const auto has_enough = [&](const auto& trial) {
    return program.meter().stamps(trial.first).size() >= kEnoughStamps;
  };
  do {
    goes_on = recorder.poll(real_time() + kShortestTrial);
  } while (goes_on && real_time() < opens + kLongestTrial && !std::all_of(trials.begin(), trials.end(), has_enough));
  for (const auto& [point, suggestion] : trials) {
    if (const std::optional<Suggestion> judged = judge(suggestion, program.meter().stamps(point)))
      found.push_back(*judged);
  }
  return goes_on;
}

}  // namespace

std::vector<Suggestion> survey_points(LocalProgram& program, Recorder& recorder) {
  std::vector<Suggestion> found;
  if (!recorder.warm_up() || !recorder.wait_until(real_time() + kSamplingTime)) return found;
  while (recorder.recording().sampled().empty()) {
    if (!recorder.poll(real_time() + kShortestTrial)) return found;
  }
  std::deque<Candidate> candidates = find_candidates(program, recorder.recording());
  while (!candidates.empty() && try_some(program, recorder, candidates, found)) {
  }
  program.breakpoints().clear();
  // Among places that are about as steady, the rarer is nearer to a whole unit of work, and costs less.
  const auto demerit = [](const Suggestion& s) {
    return s.variation + 0.1 * std::abs(std::log10(s.visits_per_second / 200));
  };
  std::stable_sort(found.begin(), found.end(), [&](const auto& a, const auto& b) { return demerit(a) < demerit(b); });
  return found;
}

}  // namespace causal::run
