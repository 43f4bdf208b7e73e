#include "runtime/sampling/perf_events.h"

#include <fcntl.h>
#include <linux/close_range.h>
#include <linux/hw_breakpoint.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "glibc/single_threaded.h"
#include "runtime/sampling/kernel.h"
#include "runtime/sampling/modules.h"
#include "runtime/sampling/process.h"

namespace causal::runtime {
namespace {

constexpr std::size_t kLogPages = 2;
constexpr std::size_t kBreakpointPages = protocol::kBreakpointsSignal ? 1 : kLogPages;

perf_event_attr breakpoint_at(std::uintptr_t address, unsigned type) {
  perf_event_attr attributes{};
  attributes.type = PERF_TYPE_BREAKPOINT;
  attributes.bp_type = type;
  attributes.bp_addr = address;
  attributes.bp_len = type == HW_BREAKPOINT_X ? protocol::kInstructionBreakpointLength : sizeof(long);
  attributes.sample_period = 1;
  return attributes;
}

PerfRing ring_at(void* mapping) {
  return {static_cast<perf_event_mmap_page*>(mapping),
          reinterpret_cast<const std::uint64_t*>(static_cast<const char*>(mapping) + getpagesize()),
          (kLogPages - 1) * getpagesize()};
}

void unmap(void*& mapping, std::size_t pages) {
  if (mapping != nullptr) kernel(SYS_munmap, mapping, pages * getpagesize());
  mapping = nullptr;
}

std::uintptr_t address_of(const protocol::Breakpoint& breakpoint) {
  if (!breakpoint.watches_counter) return to_runtime_address(breakpoint.code);
  protocol::Point& point = process.ledger->points.all[breakpoint.point];
  return reinterpret_cast<std::uintptr_t>(breakpoint.kind == protocol::CounterKind::kBegin ? &point.begins
                                                                                           : &point.visits);
}

}  // namespace

int PerfEvents::open(int thread_id, Duration period, bool with_wait_sites) {
  close_signalling_events();
  with_wait_sites_ = with_wait_sites;
  thread_id_ = thread_id;
  period_ = period;
  error_ = EMFILE;
  if (glibc::is_single_threaded()) open_in_this_table();
  if (error_ == EMFILE) {
    // Another thread could be handed a different number, or dup2() over ours, while we held a descriptor.
    // So a helper thread with an empty table of its own does the work while this one waits.
    const auto body = [](void* events) {
      if (kernel(SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE) != 0 && kernel(SYS_unshare, CLONE_FILES) != 0) return;
      static_cast<PerfEvents*>(events)->open_in_this_table();
    };
    constexpr unsigned long kFlags =
        CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | CLONE_VFORK;
    const long helper = clone_and_run(kFlags, helper_stack_ + sizeof helper_stack_, body, this);
    if (helper < 0) error_ = static_cast<int>(-helper);
  }
  if (error_ != 0) close();
  return error_;
}

void PerfEvents::open_in_this_table() {
  error_ = 0;
  perf_event_attr attributes{};
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.use_clockid = 1;
  attributes.clockid = CLOCK_MONOTONIC;
  long descriptors[2] = {-1, -1};
  if (switches_.header() == nullptr) {
    // On the event that signals, a half-full ring would send a signal just as the thread goes to sleep.
    attributes.config = PERF_COUNT_SW_DUMMY;
    attributes.context_switch = 1;
    attributes.sample_id_all = 1;
    attributes.sample_type = PERF_SAMPLE_TIME;
    if (void* ring = open_event(attributes, kLogPages, false, descriptors[0])) switches_ = SwitchLog(ring_at(ring));
    attributes.context_switch = 0;
  }
  attributes.config = PERF_COUNT_SW_TASK_CLOCK;
  attributes.sample_period = period_.count();
  attributes.sample_type = OverflowLog::kSampleType;
  if (error_ == 0 && period_ > 0ns) sampler_ = open_event(attributes, kLogPages, true, descriptors[1]);
  if (sampler_ != nullptr) overflows_ = {ring_at(sampler_), period_};
  if (error_ == 0) open_breakpoints();
  for (const long descriptor : descriptors) {
    if (descriptor >= 0) kernel(SYS_close, descriptor);
  }
}

void PerfEvents::open_breakpoints() {
  const protocol::Orders& orders = *process.orders;
  generation_ = orders.breakpoint_generation.load(std::memory_order_acquire);
  breakpoint_count_ = std::min<std::size_t>(orders.breakpoint_count.get(), protocol::kMostBreakpoints);
  for (std::size_t i = 0; i < breakpoint_count_; ++i) {
    ArmedBreakpoint& armed = breakpoints_[i];
    armed = {orders.breakpoints[i]};
    armed.breakpoint.point %= protocol::Points::kCapacity;
    armed.address = address_of(armed.breakpoint);
    if (armed.address == 0) continue;
    perf_event_attr attributes =
        breakpoint_at(armed.address, armed.breakpoint.watches_counter ? HW_BREAKPOINT_W : HW_BREAKPOINT_X);
    armed.mapping = open_event(attributes, kBreakpointPages, true, armed.descriptor);
    if (armed.mapping == nullptr) process.ledger->health.failed_breakpoints.add(1);
  }
  if (with_wait_sites_) open_wait_sites();
  for (std::size_t i = 0; i < breakpoint_count_; ++i) {
    if (breakpoints_[i].descriptor >= 0) kernel(SYS_close, breakpoints_[i].descriptor);
  }
  error_ = 0;  // The thread is still sampled.
}

// They get the debug registers that progress points have left.
void PerfEvents::open_wait_sites() {
  const std::uint32_t count = process.orders->wait_site_count.load(std::memory_order_acquire);
  for (; wait_sites_seen_ < count; ++wait_sites_seen_) {
    const protocol::WaitSite& named = process.orders->wait_sites[wait_sites_seen_ % protocol::Orders::kMostWaitSites];
    WaitSite* free = std::ranges::find(wait_sites_, std::uintptr_t{0}, &WaitSite::address);
    const bool is_new = std::ranges::find(wait_sites_, named.address, &WaitSite::address) == std::end(wait_sites_);
    if (named.process == process.id && is_new && free != std::end(wait_sites_)) *free = {named.address, named.number};
  }
  for (WaitSite& site : wait_sites_) {
    site.descriptor = -1;
    if (site.address == 0) continue;
    perf_event_attr attributes = breakpoint_at(site.address, HW_BREAKPOINT_X);
    site.mapping = open_event(attributes, 1, true, site.descriptor);
  }
  for (const WaitSite& site : wait_sites_) {
    if (site.descriptor >= 0) kernel(SYS_close, site.descriptor);
  }
}

void* PerfEvents::open_event(perf_event_attr& attributes, std::size_t pages, bool signals, long& descriptor) {
  attributes.size = sizeof attributes;
  // With ticks in user mode only, no system call is interrupted, and no privilege is needed.
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  for (const bool remove_on_exec : {true, false}) {  // Linux 5.13 has it.
    attributes.remove_on_exec = remove_on_exec;
    descriptor = kernel(SYS_perf_event_open, &attributes, thread_id_, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor != -EINVAL) break;
  }
  const int protection = signals ? PROT_READ : PROT_READ | PROT_WRITE;
  const long result =
      descriptor < 0 ? descriptor : kernel(SYS_mmap, 0, pages * getpagesize(), protection, MAP_SHARED, descriptor, 0);
  void* mapping = address_from(result);
  if (mapping == nullptr) {
    error_ = static_cast<int>(-result);
  } else if (signals && (protocol::kBreakpointsSignal || attributes.type != PERF_TYPE_BREAKPOINT)) {
    const f_owner_ex owner{F_OWNER_TID, thread_id_};
    if (kernel(SYS_fcntl, descriptor, F_SETOWN_EX, &owner) == 0 &&
        kernel(SYS_fcntl, descriptor, F_SETSIG, protocol::kSignal) == 0) {
      kernel(SYS_fcntl, descriptor, F_SETFL, O_ASYNC);
    }
  }
  return mapping;
}

void PerfEvents::close_signalling_events() {
  overflows_ = {};
  unmap(sampler_, kLogPages);
  for (std::size_t i = 0; i < breakpoint_count_; ++i) unmap(breakpoints_[i].mapping, kBreakpointPages);
  for (WaitSite& site : wait_sites_) unmap(site.mapping, 1);
  breakpoint_count_ = 0;
}

void PerfEvents::close() {
  close_signalling_events();
  generation_ = wait_sites_seen_ = 0;
  void* ring = switches_.header();
  switches_ = {};
  unmap(ring, kLogPages);
}

bool PerfEvents::breakpoints_are_stale() const {
  for (std::size_t i = 0; i < breakpoint_count_; ++i) {
    if (breakpoints_[i].address != address_of(breakpoints_[i].breakpoint)) return true;
  }
  return generation_ != process.orders->breakpoint_generation.load(std::memory_order_relaxed);
}

const PerfEvents::ArmedBreakpoint* PerfEvents::breakpoint_for(int descriptor) const {
  for (std::size_t i = 0; i < breakpoint_count_; ++i) {
    if (breakpoints_[i].descriptor == descriptor) return &breakpoints_[i];
  }
  return nullptr;
}

bool PerfEvents::wait_sites_are_stale() const {
  return wait_sites_seen_ != process.orders->wait_site_count.load(std::memory_order_relaxed);
}

bool PerfEvents::is_wait_breakpoint(int descriptor) const {
  return std::ranges::any_of(wait_sites_, [&](const WaitSite& site) { return site.descriptor == descriptor; });
}

PerfEvents::WaitSite* PerfEvents::wait_site_at(std::uintptr_t pc) {
  for (WaitSite& site : wait_sites_) {
    if (site.address == pc && site.mapping != nullptr) return &site;
  }
  return nullptr;
}

void PerfEvents::give_up_on(WaitSite& site) {
  site.address = 0;
  unmap(site.mapping, 1);
}

bool PerfEvents::is_at_breakpoint(std::uintptr_t pc) const {
  return std::any_of(breakpoints_, breakpoints_ + breakpoint_count_,
                     [&](const auto& armed) { return armed.address == pc; });
}

}  // namespace causal::runtime
