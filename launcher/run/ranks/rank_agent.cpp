#include "run/ranks/rank_agent.h"

#include <cstring>

#include "base/error.h"

namespace causal::run {

RankAgent::RankAgent(LocalProgram& program, ProcessWatch& watch, Recorder& recorder, Monitor& monitor, int rank,
                     int ranks)
    : program_(program),
      watch_(watch),
      recorder_(recorder),
      monitor_(monitor),
      rank_(rank),
      summary_(program.targets(), ranks) {
  // One rank need not reach a point, and the leader knows whether any does.
  monitor.pass_notes_to([this](const profile::Note& note) {
    if (note.id != "progress") notes_.push_back(note);
  });
}

RankAgent::End RankAgent::serve() {
  std::optional<End> end = find_leader();
  if (end) return *end;
  recorder_.on_news = [this](const News& news) { summary_.add(news); };
  heard_ = real_time();
  while (!(end = take_orders())) {
    watch_.wake_for(link_.events().fd);
    const Instant time = real_time();
    const bool has_more_to_send = (link_.events().events & POLLOUT) != 0;
    const Duration step = order_ ? std::max<Duration>(order_->window / 16, 2ms) : 50ms;
    if (!recorder_.poll(order_ && time < closes_ ? closes_ : time + (has_more_to_send ? 2ms : step))) {
      end = End::kProgramEnded;
      break;
    }
    if (order_ && has_closed()) report(false);
    rest_if_forsaken();
  }
  watch_.wake_for(-1);
  monitor_.close();
  report(true);
  link_ = {};
  return *end;
}

std::optional<RankAgent::End> RankAgent::find_leader() {
  const protocol::JobCard& shared = program_.segments().ledger().job_card;
  while (shared.state.load() == protocol::JobCard::kWanted) {
    if (!recorder_.poll(real_time() + 20ms)) return End::kProgramEnded;
  }
  const std::optional<Card> card = Card::in({shared.text, strnlen(shared.text, sizeof shared.text)});
  if (!card) return End::kNoCard;
  Approach approach(*card, rank_);
  for (const Instant since = real_time(); !link_.is_open();) {
    if (std::optional<Link> link = approach.advance(real_time())) link_ = std::move(*link);
    if (!recorder_.poll(real_time() + std::max<Duration>((real_time() - since) / 10, 1ms))) return End::kProgramEnded;
    if (!link_.is_open() && real_time() > since + 60s) return End::kLetGo;
  }
  return std::nullopt;
}

// Orders that have piled up are out of date, all but the last.
std::optional<RankAgent::End> RankAgent::take_orders() {
  std::optional<Order> latest;
  while (const std::optional<std::string> line = link_.receive()) {
    std::optional<Order> order = order_in(*line);
    heard_ = real_time();
    if (!order || order->kind == Order::Kind::kLetGo) return End::kLetGo;
    if (order->kind == Order::Kind::kEndProgram) return End::kEndProgram;
    if (order->kind == Order::Kind::kSlice) latest = std::move(order);
  }
  if (!link_.is_open()) return End::kLetGo;
  if (latest) begin(*latest);
  return std::nullopt;
}

void RankAgent::begin(const Order& order) {
  Meter& meter = program_.meter();
  if (const std::optional<Instant> since = std::exchange(resting_since_, std::nullopt)) {
    meter.skip_rest(real_time() - *since);
    program_.set_resting(false);
  }
  if (!recorder_.before_block) count_chosen(order.chosen);
  doses_.clear();
  for (const auto& [number, speedup] : order.doses) {
    if (const std::optional<TargetId> target = summary_.target_numbered(number)) doses_.push_back({*target, speedup});
  }
  recorder_.poll(real_time());
  summary_.begin_slice();
  program_.begin(doses_, order.wire);
  order_ = order;
  began_ = real_time();
  closes_ = began_ + order.lead_in + order.window;
  meter.begin_slice(began_ + order.lead_in);
  meter.open_latencies();
  points_.clear();
  for (std::size_t point = 0; point < meter.size(); ++point) {
    if (meter.is_live(point, began_)) points_.push_back(point);
  }
}

// A rank that lacks the place, or the registers, has no visits to count.
void RankAgent::count_chosen(const std::vector<std::string>& places) {
  for (const std::string& name : places) try {
      if (!chosen_.insert(name).second) continue;
      const Place place = Place::parse(name);
      const auto addresses = place.line ? program_.places().addresses_of(place) : program_.places().symbols_named(name);
      if (!addresses.empty()) program_.breakpoints().count_visits(name, addresses);
    } catch (const Error& error) {
      notes_.push_back({"breakpoints", error.what(), error.remedy()});
    }
}

bool RankAgent::has_closed() {
  const Meter& meter = program_.meter();
  const auto is_awaited = [&](std::size_t point) {
    return meter[point].interval < order_->window && !meter.has_closed(point, closes_);
  };
  return real_time() >= closes_ &&
         (real_time() >= closes_ + order_->window || std::ranges::none_of(points_, is_awaited));
}

// The doses stay, since other ranks may still be measuring.
void RankAgent::report(bool has_ended) {
  Meter& meter = program_.meter();
  RankReport report = summary_.take();
  const Ending ending = program_.end();
  if (order_ && !has_ended) {
    program_.begin(doses_, order_->wire);
    report.slice = order_->slice;
    for (const std::size_t point : points_) {
      RankReport::Point& seen = report.points.emplace_back(RankReport::Point{meter[point].name, meter[point].interval});
      const std::optional<Reading> reading =
          meter.has_closed(point, closes_) ? meter.read(point, closes_) : std::nullopt;
      if (!reading) continue;
      seen.visits = static_cast<std::uint32_t>(std::min<std::uint64_t>(reading->visits, UINT32_MAX));
      seen.span = reading->real;  // One rank's virtual time means nothing to the others.
    }
  }
  meter.begin_slice(Instant::max());
  order_.reset();
  report.has_ended = has_ended;
  report.length = real_time() - began_;
  report.slowed_time = ending.target_time;
  report.mark = ending.mark;
  report.notes = std::exchange(notes_, {});
  report.binaries = program_.take_binaries();
  link_.send(text_of(report));
  if (has_ended || !doses_.empty() || !recorder_.before_block) return;
  watch_.wake_for(-1);
  recorder_.before_block();
}

void RankAgent::rest_if_forsaken() {
  pollfd events = link_.events();
  if (resting_since_ || real_time() < heard_ + kLongestSilence ||
      (poll(&events, 1, 0) > 0 && (events.revents & POLLIN) != 0))
    return;
  resting_since_ = real_time();
  program_.set_resting(true);
  program_.meter().begin_slice(Instant::max());
  order_.reset();
}

}  // namespace causal::run
