// One thread's perf events: its sampler, its switch log and its breakpoints.
// Each is kept alive by a mapping alone, so the program's descriptors are as they would be without us.
#pragma once

#include <span>
#include <utility>

#include "protocol/layout.h"
#include "runtime/sampling/overflow_log.h"
#include "runtime/sampling/switch_log.h"

namespace causal::runtime {

class PerfEvents {
 public:
  struct ArmedBreakpoint {
    protocol::Breakpoint breakpoint{};
    std::uintptr_t address = 0;
    void* mapping = nullptr;
    long descriptor = -1;     // Closed long ago, but its signals still carry the number.
    std::uint64_t taken = 0;  // Of the hits in its ring, where breakpoints do not signal.
  };

  // A breakpoint after an inline system call.
  struct WaitSite {
    std::uintptr_t address = 0;
    long number = 0;
    void* mapping = nullptr;
    long descriptor = -1;
    long traps = 0;
    Duration blocked{};
  };

  // Replaces the sampler, or with a period of zero removes it, and the breakpoints.
  // Every signal must be blocked. Returns 0 or an errno.
  int open(int thread_id, Duration period, bool with_wait_sites);
  void close();

  bool is_open() const { return switches_.header() != nullptr; }
  bool is_sampling() const { return sampler_ != nullptr; }
  SwitchLog& switches() { return switches_; }
  const OverflowLog& overflows() const { return overflows_; }

  // The launcher has changed the breakpoints, or a library that one of them is in has been found.
  bool breakpoints_are_stale() const;
  const ArmedBreakpoint* breakpoint_for(int descriptor) const;
  bool is_at_breakpoint(std::uintptr_t pc) const;

  // Where breakpoints do not signal: gives `visit` each one that was hit since the last call, and how often.
  template <class Visitor>
  void take_hits(Visitor visit) {
    for (ArmedBreakpoint& armed : std::span(breakpoints_, breakpoint_count_)) {
      if (armed.mapping == nullptr) continue;
      const std::uint64_t hits = PerfRing{static_cast<perf_event_mmap_page*>(armed.mapping)}.head() / kHitSize;
      if (hits != armed.taken) visit(armed.breakpoint, hits - std::exchange(armed.taken, hits));
    }
  }

  bool wait_sites_are_stale() const;
  bool is_wait_breakpoint(int descriptor) const;
  WaitSite* wait_site_at(std::uintptr_t pc);
  // For a place where the thread seldom waits long enough to be worth the traps.
  void give_up_on(WaitSite& site);

 private:
  static constexpr std::size_t kHitSize = sizeof(perf_event_header);

  void close_signalling_events();
  void open_in_this_table();
  void* open_event(perf_event_attr& attributes, std::size_t pages, bool signals, long& descriptor);
  void open_breakpoints();
  void open_wait_sites();

  int thread_id_ = 0;
  Duration period_{};
  int error_ = 0;
  void* sampler_ = nullptr;
  OverflowLog overflows_;
  SwitchLog switches_;
  std::uint32_t generation_ = 0;
  std::size_t breakpoint_count_ = 0;
  ArmedBreakpoint breakpoints_[protocol::kMostBreakpoints];
  bool with_wait_sites_ = false;
  std::uint32_t wait_sites_seen_ = 0;  // Of the launcher's list.
  WaitSite wait_sites_[protocol::kMostBreakpoints];
  alignas(16) char helper_stack_[2048];
};

}  // namespace causal::runtime
