// What the macros of coz.h, ours and Coz's, look up by name.
#include "hooks/next.h"
#include "sampling/call.h"
#include "sampling/pause.h"
#include "sampling/visits.h"

namespace causal::runtime {
namespace {

using session::Counter;
using session::CounterKind;
using session::Point;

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
  const bool skipping = this_thread != nullptr && is_skipping(*this_thread, Frequent::kVisits);
  if (skipping && !point.is_latency) {
    counter->count.add(1);
    return;
  }
  const void* frame = __builtin_frame_address(0);
  Thread* thread = enter(frame);
  if (thread == nullptr) return record_visit(nullptr, now(), point, begins, id);
  if (skipping) {
    record_visit(thread, now(), point, begins, id);
    return leave(*thread);
  }
  catch_up(*thread);
  commit(*thread);
  pay(*thread);
  record_visit(thread, thread->account.accounted_until(), point, begins, id);
  count_frequent(*thread, Frequent::kVisits);
  resume(*thread, site_in(*thread, as_word(place), frame));
}

CAUSAL_EXPORT(Counter*, _coz_get_counter, int kind, const char* name) {
  Point* point = find_point(kind, name);
  if (point == nullptr) return nullptr;
  point->silent.set(true);
  session::Points& points = process.ledger->points;
  const auto end = static_cast<std::uint32_t>(point - points.all) + 1;
  for (std::uint32_t seen = points.silent_end.get(); seen < end && !points.silent_end.replace(seen, end);) {
  }
  return counter_of(point, kind);
}

CAUSAL_EXPORT(void, _coz_add_delays) {
  if (this_thread != nullptr && !is_skipping(*this_thread, Frequent::kWakes)) cross(CAUSAL_CALLER, Frequent::kWakes);
}

CAUSAL_EXPORT(void, _coz_pre_block) {
  const Caller caller = CAUSAL_CALLER;
  Thread* thread = enter(caller.frame);
  if (thread == nullptr) return;
  settle_before_touching(*thread);
  thread->account.begin_announced_wait();
  resume(*thread, site_in(*thread, as_word(caller.return_address), caller.frame));
}

CAUSAL_EXPORT(void, _coz_post_block, int skip) {
  const Caller caller = CAUSAL_CALLER;
  Thread* thread = enter(caller.frame);
  if (thread == nullptr) return;
  catch_up(*thread);
  const bool ended_by_peer = (skip & 0xff) != 0;  // Some callers pass a bool.
  thread->account.end_announced_wait(ended_by_peer);
  commit(*thread);
  pay(*thread);
  resume(*thread, site_in(*thread, as_word(caller.return_address), caller.frame));
}

}  // namespace causal::runtime
