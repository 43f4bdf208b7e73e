#include "run/ranks/mpi_job.h"

#include <algorithm>
#include <cmath>

namespace causal::run {
namespace {

constexpr Duration kTimeToAnswer = 500ms;
constexpr std::size_t kMostNotes = 100;
constexpr std::size_t kMostBinaries = 10'000;
constexpr std::string_view kChosen = "chosen ";

}  // namespace

MpiJob::MpiJob(Reception reception, int ranks, std::optional<int> only_rank)
    : reception_(std::move(reception)),
      links_(ranks),
      was_asked_(ranks),
      has_joined_(ranks),
      has_left_(ranks),
      reports_(ranks) {
  for (int rank = 0; rank < ranks; ++rank) views_.emplace_back(names_, rank, ranks, only_rank.value_or(rank) == rank);
}

void MpiJob::send(std::size_t rank, const Order& order) {
  if (links_[rank].is_open()) links_[rank].send(text_of(order));
}

// A message between two ranks is taken to last as long as one from the leader to a usual rank.
Duration MpiJob::wire() const {
  std::vector<Duration> trips;
  for (std::size_t rank = 1; rank < links_.size(); ++rank) trips.push_back(links_[rank].round_trip());
  std::ranges::sort(trips);
  return trips.empty() ? 0ns : trips[trips.size() / 2] / 2;
}

JobOutcome MpiJob::run(const JobSlice& slice) {
  Order order{.slice = ++slice_,
              .lead_in = slice.lead_in,
              .window = slice.window,
              .wire = slice.slows_wire ? wire() : 0ns,
              .chosen = chosen_};
  const Instant start = now();
  for (std::size_t rank = 0; rank < links_.size(); ++rank) {
    reports_[rank].reset();
    was_asked_[rank] = links_[rank].is_open();
    order.doses = views_[rank].doses_of(slice.doses);
    send(rank, order);
  }
  gather(now() + slice.lead_in + 2 * slice.window + kTimeToAnswer);
  JobOutcome outcome = combine();
  outcome.length = std::min(outcome.length, now() - start);
  outcome.gap = now() - std::exchange(last_end_, now()) - outcome.length;
  return outcome;
}

// Until all that were asked have answered, or one has left.
void MpiJob::gather(Instant until) {
  const auto is_done = [&] {
    bool has_asked = false;
    for (std::size_t rank = 0; rank < links_.size(); ++rank) {
      if (was_asked_[rank] && !reports_[rank] && !has_left_[rank]) return false;
      has_asked = has_asked || was_asked_[rank] || links_[rank].is_open();
    }
    return has_asked;
  };
  for (Instant spoke = now(); now() < until && !is_done();) {
    std::vector<pollfd> events;
    events.reserve(links_.size());
    for (const Link& link : links_) events.push_back(link.events());
    reception_.add_events(events);
    const Duration wait = std::min(until, spoke + kLongestSilence / 3) - now();
    poll(events.data(), events.size(), static_cast<int>(std::max<std::int64_t>(wait / 1ms + 1, 0)));
    reception_.admit(links_, now());
    for (std::size_t rank = 0; rank < links_.size(); ++rank) {
      has_joined_[rank] = has_joined_[rank] || links_[rank].is_open();
      if (events[rank].revents != 0 || !links_[rank].is_open()) take_reports(rank);
    }
    if (now() < spoke + kLongestSilence / 3) continue;
    spoke = now();
    for (std::size_t rank = 0; rank < links_.size(); ++rank) send(rank, {Order::Kind::kStillHere});
  }
}

void MpiJob::take_reports(std::size_t rank) {
  Link& link = links_[rank];
  while (const std::optional<std::string> line = link.receive()) {
    std::optional<RankReport> report = report_in(*line);
    if (!report || !views_[rank].learn(*report)) {
      link = {};
      break;
    }
    pass_on(rank, *report);
    if (report->has_ended) has_left_[rank] = true;
    if (report->slice == slice_) reports_[rank] = std::move(report);
  }
  if (link.is_open() || !has_joined_[rank] || has_left_[rank]) return;
  has_left_[rank] = true;
  lost_.push_back(rank);
}

// Many ranks say the same, and the first to do so speaks for all.
void MpiJob::pass_on(std::size_t rank, const RankReport& report) {
  for (const profile::Binary& binary : report.binaries) {
    if (binaries_.size() < kMostBinaries && binaries_.emplace(binary.path, binary.build_id).second) on_binary(binary);
  }
  for (const profile::Note& note : report.notes) {
    if (raisers_.size() == kMostNotes && !raisers_.contains(note.id)) continue;
    const auto [raiser, is_new] = raisers_.try_emplace(note.id, rank);
    if (is_new && note.id.starts_with(kChosen)) chosen_.push_back(note.id.substr(kChosen.size()));
    if (raiser->second != rank) continue;
    on_note(note);
    if (note.cause.empty()) raisers_.erase(raiser);
  }
}

// The ranks' slices differ a little in length, so each one's samples are scaled to the mean.
JobOutcome MpiJob::combine() {
  struct Sum {
    double visits = 0;
    double rate = 0;
    bool is_whole = true;
  };
  JobOutcome outcome;
  const auto count = std::ranges::count_if(reports_, [](const auto& report) { return report.has_value(); });
  for (const std::optional<RankReport>& report : reports_) outcome.length += report ? report->length / count : 0ns;
  before_.clear();
  during_.clear();
  waits_.clear();
  std::map<std::string, Sum> sums;
  for (std::size_t rank = 0; rank < reports_.size(); ++rank) {
    const std::optional<RankReport>& report = reports_[rank];
    if (!report || report->length == 0ns) continue;
    const double factor = std::min(ratio(outcome.length, report->length), 10.0);
    views_[rank].add_samples(report->before, 1, before_);
    views_[rank].add_samples(report->during, factor, during_);
    views_[rank].add_waits(*report, factor, waits_);
    outcome.slowed_share += ratio(report->slowed_time, report->length);
    outcome.mark = std::max(outcome.mark, report->mark);
    for (const RankReport::Point& point : report->points) {
      if (sums.size() == protocol::Points::kCapacity && !sums.contains(point.name)) continue;
      Sum& sum = sums[point.name];
      const bool is_measured = point.visits > 0 && point.span > 0ns;
      sum.is_whole = sum.is_whole && is_measured;
      sum.visits += point.visits;
      if (is_measured) sum.rate += point.visits / ratio(point.span, 1ns);
      Duration& interval = outcome.intervals[point.name];
      interval =
          std::max(interval, std::min<Duration>(is_measured ? point.span / point.visits : point.interval, 10min));
    }
  }
  for (const auto& [name, sum] : sums) {
    if (sum.is_whole)
      outcome.points.push_back(
          {name, static_cast<std::uint64_t>(sum.visits), scaled(1ns, std::max(sum.visits / sum.rate, 1.0))});
  }
  outcome.before.samples = before_;
  outcome.during = {during_, waits_};
  outcome.goes_on = std::ranges::none_of(has_left_, std::identity());
  if (count < std::ssize(reports_))
    outcome.mark = outcome.goes_on || !lost_.empty() ? profile::Mark::kRankMissing : profile::Mark::kNone;
  return outcome;
}

void MpiJob::dismiss(Order::Kind how) {
  const std::vector<std::size_t> lost = lost_;
  ++slice_;
  for (std::size_t rank = 0; rank < links_.size(); ++rank) {
    reports_[rank].reset();
    was_asked_[rank] = links_[rank].is_open();
    send(rank, {how});
  }
  gather(now() + kTimeToAnswer / 2);
  for (Link& link : links_) link = {};
  lost_ = lost;  // The whole job may be going down.
}

std::vector<std::size_t> MpiJob::absent_ranks() const {
  std::vector<std::size_t> absent;
  for (std::size_t rank = 0; rank < links_.size(); ++rank) {
    if (!has_joined_[rank]) absent.push_back(rank);
  }
  return absent;
}

}  // namespace causal::run
