#include "runtime/sampling/visits.h"

#include <iterator>

#include "runtime/sampling/settle.h"

namespace causal::runtime {
namespace {

using protocol::Requests;

// A thread that has one request open is taken to end that one. Other requests end in the order that they began.
void record_request(Thread* thread, Instant virtual_time, protocol::Point& point, bool begins, std::uint64_t id) {
  OwnRequest unsampled;
  OwnRequest& own = thread != nullptr
                        ? thread->requests[(&point - process.ledger->points.all) % std::size(thread->requests)]
                        : unsampled;
  if (own.point != &point) own = {&point};
  if (begins) {
    own.ticket = point.requests.begin(virtual_time, id);
    ++own.open;
  } else {
    point.requests.end(virtual_time, id, own.open == 1 ? own.ticket : Requests::Ticket{});
    own.open = std::max(own.open - 1, 0);
    own.ticket = {};
  }
}

bool begins_request(const protocol::Breakpoint& breakpoint) { return breakpoint.kind == protocol::CounterKind::kBegin; }

}  // namespace

void record_visit(Thread* thread, Instant time, protocol::Point& point, bool begins, std::uint64_t id) {
  protocol::Ledger& ledger = *process.ledger;
  const Instant virtual_time =
      time - (thread != nullptr && is_sampling() ? thread->account.paid() : ledger.clock.stopped());
  const std::uint64_t count = (begins ? point.begins : point.visits).count.add(1);
  if (point.is_latency && point.silent.get()) {
    point.notice_requests(virtual_time);
  } else if (point.is_latency) {
    record_request(thread, virtual_time, point, begins, id);
  }
  if (!begins) ledger.stamp(point, time, virtual_time, count, thread != nullptr ? thread->id : 0);
}

void visit_breakpoint(Guard& guard, const protocol::Breakpoint& breakpoint) {
  Thread& thread = guard.thread;
  delay::Account& account = thread.account;
  const Instant time = catch_up(guard);
  account.discount(process.orders->breakpoint_cost.get());
  account.commit();
  if (breakpoint.watches_counter) {
    process.ledger->notice_silent_points(time, time - account.paid());
  } else {
    record_visit(&thread, time, process.ledger->points.all[breakpoint.point], begins_request(breakpoint), 0);
  }
  account.begin_stretch(delay::site_of(thread.role, breakpoint.point * 4 + static_cast<int>(breakpoint.kind)));
}

void collect_breakpoint_counts(Thread& thread) {
  delay::Account& account = thread.account;
  thread.events.take_hits([&](const protocol::Breakpoint& breakpoint, std::uint64_t hits) {
    protocol::Point& point = process.ledger->points.all[breakpoint.point];
    account.discount(process.orders->breakpoint_cost.get() * static_cast<std::int64_t>(hits));
    const Instant time = account.accounted_until();
    process.ledger->stamp(point, time, time - account.paid(), point.visits.count.add(hits), thread.id);
  });
}

void count_breakpoint(const protocol::Breakpoint& breakpoint) {
  if (!breakpoint.watches_counter)
    record_visit(nullptr, now(), process.ledger->points.all[breakpoint.point], begins_request(breakpoint), 0);
}

}  // namespace causal::runtime
