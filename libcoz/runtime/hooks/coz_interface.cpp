// What the macros of coz.h, ours and Coz's, look up by name.
#include "runtime/hooks/rules.h"
#include "runtime/sampling/visits.h"

namespace causal::runtime {
namespace {

using protocol::Counter;
using protocol::CounterKind;
using protocol::Point;

Point* find_point(int kind, const char* name) {
  const bool known = kind >= static_cast<int>(CounterKind::kThroughput) && kind <= static_cast<int>(CounterKind::kEnd);
  if (!known || name == nullptr || !join_run()) return nullptr;
  return process.ledger->points.find_or_add(name, kind != static_cast<int>(CounterKind::kThroughput));
}

Counter* counter_of(Point* point, int kind) {
  if (point == nullptr) return nullptr;
  return kind == static_cast<int>(CounterKind::kBegin) ? &point->begins : &point->visits;
}

}  // namespace

CAUSAL_EXPORT(Counter*, _causal_get_point, int kind, const char* name) {
  return counter_of(find_point(kind, name), kind);
}

// `place` is different for each use of a macro.
CAUSAL_EXPORT(void, _causal_visit, Counter* counter, std::uintptr_t id, const void* place) {
  Point* const points = process.ledger->points.all;
  Point& point = points[(reinterpret_cast<char*>(counter) - reinterpret_cast<char*>(points)) / sizeof(Point)];
  const bool begins = counter == &point.begins;
  if (!is_sampling()) {
    // A request that began unseen would be paired with another's end.
    if (point.is_latency) return record_visit(this_thread, now(), point, begins, id);
    if (process.ledger->attention.get() == protocol::Attention::kResting) counter->count.add(1);
    return;
  }
  const bool skipping = this_thread != nullptr && is_skipping(*this_thread, Frequent::kVisits);
  if (skipping && !point.is_latency) {
    counter->count.add(1);
    return;
  }
  const void* frame = __builtin_frame_address(0);
  std::optional<Guard> guard = enter(frame);
  Thread* thread = guard ? &guard->thread : nullptr;
  if (!guard || skipping) return record_visit(thread, now(), point, begins, id);
  settle(*guard);
  record_visit(thread, guard->account.accounted_until(), point, begins, id);
  count_frequent(*thread, Frequent::kVisits);
  begin_stretch(*guard, site_in(*thread, as_word(place), frame));
}

CAUSAL_EXPORT(Counter*, _coz_get_counter, int kind, const char* name) {
  Point* point = find_point(kind, name);
  if (point == nullptr) return nullptr;
  point->silent.set(true);
  protocol::Points& points = process.ledger->points;
  const auto end = static_cast<std::uint32_t>(point - points.all) + 1;
  for (std::uint32_t seen = points.silent_end.get(); seen < end && !points.silent_end.replace(seen, end);) {
  }
  return counter_of(point, kind);
}

CAUSAL_EXPORT(void, _coz_add_delays) {
  if (!rule::may_skip(Frequent::kWakes)) cross(CAUSAL_CALLER, Frequent::kWakes);
}

CAUSAL_EXPORT(void, _coz_pre_block) {
  const Caller caller = CAUSAL_CALLER;
  std::optional<Guard> guard = enter(caller.frame);
  if (!guard) return;
  settle_before_touching(*guard);
  guard->account.begin_announced_wait();
  begin_stretch(*guard, site_in(guard->thread, as_word(caller.return_address), caller.frame));
}

CAUSAL_EXPORT(void, _coz_post_block, int skip) {
  const Caller caller = CAUSAL_CALLER;
  std::optional<Guard> guard = enter(caller.frame);
  if (!guard) return;
  catch_up(*guard);
  const bool ended_by_peer = (skip & 0xff) != 0;  // Some callers pass a bool.
  guard->account.end_announced_wait(ended_by_peer);
  commit(*guard);
  pay(*guard);
  begin_stretch(*guard, site_in(guard->thread, as_word(caller.return_address), caller.frame));
}

}  // namespace causal::runtime
