#include "tools/split_lock/breakpoint.h"

#include <linux/hw_breakpoint.h>
#include <sys/ioctl.h>

#include "counters/opening.h"
#include "tools/split_lock/locked_access.h"

namespace causal::split_lock {
namespace {

constexpr std::size_t kExecutions = 128;
constexpr std::size_t kPages = 8;  // Enough for them all.
constexpr counters::SampleLayout kLayout{.register_mask = kRegisterMask};

}  // namespace

std::optional<Breakpoint> Breakpoint::set(pid_t thread, counters::Address code) {
  const counters::Place place{.thread = thread};
  perf_event_attr attributes = counters::attributes_for({PERF_TYPE_BREAKPOINT}, place, {});
  counters::set_sampling(attributes, 1, kLayout);
  attributes.bp_type = HW_BREAKPOINT_X;
  attributes.bp_addr = raw(code);
  attributes.bp_len = sizeof(long);
  attributes.inherit = 0;
  attributes.disabled = 1;
  Descriptor event = counters::open_event(attributes, place).descriptor;
  std::optional<counters::Ring> ring = event ? counters::Ring::map(event, kPages, kLayout) : std::nullopt;
  if (!ring || ioctl(event.number(), PERF_EVENT_IOC_REFRESH, kExecutions) != 0) return std::nullopt;
  return Breakpoint(std::move(event), std::move(*ring));
}

std::vector<counters::Sample> Breakpoint::take() {
  std::vector<counters::Record> records;
  ring_.drain(records);
  std::vector<counters::Sample> executions;
  for (counters::Record& record : records) {
    if (auto* sample = std::get_if<counters::Sample>(&record.body)) executions.push_back(std::move(*sample));
  }
  taken_ += executions.size();
  return executions;
}

bool Breakpoint::is_spent() const { return taken_ >= kExecutions; }

}  // namespace causal::split_lock
