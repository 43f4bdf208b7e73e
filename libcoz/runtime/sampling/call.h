// The accounting around one call that may block or wake.
//
// It has two halves, each under its own guard. A Call has no destructor: exceptions, cancellation and longjmp pass
// through wrappers, and the thread notices later that the call was left.
#pragma once

#include "runtime/sampling/pause.h"
#include "runtime/sampling/settle.h"

namespace causal::runtime {

// Where a wrapper was called from.
struct Caller {
  const void* return_address;
  const void* frame;
};

#define CAUSAL_CALLER (::causal::runtime::Caller{__builtin_return_address(0), __builtin_frame_address(0)})

inline bool is_skipping(const Thread& thread, Frequent kind) {
  return thread.throttles[static_cast<int>(kind)].ticks_to_skip > 0;
}

// Counts one call of a kind that need not be accounted for if it comes too often.
void count_frequent(Thread& thread, Frequent kind);

// Ends a stretch and begins the next, for a call that cannot block. It may wake another thread.
void cross(const Caller& caller, Frequent kind);

// A call that has returned. The thread is in the runtime for as long as this lives.
class EndedCall {
 public:
  // Stops the call's clock. `registers`, if given, are those of the code that made it, and must outlive this.
  EndedCall(Thread& thread, delay::Site site, Instant began, bool spun, const unwind::Registers* registers = nullptr);

  // For a call that was not announced, and turned out to block. Only its blocking is counted.
  static std::optional<EndedCall> unannounced(const Caller& caller, const unwind::Registers* registers = nullptr);

  bool blocked() const { return time_.blocked > 0ns; }
  Duration blocked_for() const { return time_.blocked; }
  Instant began() const { return began_; }
  Guard& guard() { return guard_; }

  // That much of the blocking was a wait for another thread, whatever the rest was.
  void waited_for_peer(Duration time);
  // Only the thread's latest wait can have been this call's.
  void keep_last_wait();

  // With kNone, any blocking was a wait for another thread of the run.
  void finish(protocol::WaitClass wait) {
    finish(wait,
           [&] { blocked() && wait != protocol::WaitClass::kNone ? pay_asleep(guard_, blocked_for()) : pay(guard_); });
  }

  template <class Pay>
  void finish(protocol::WaitClass wait, Pay pay_debt) {
    account_for(wait);
    pay_debt();
    begin_stretch(guard_, site_);
  }

 private:
  void account_for(protocol::WaitClass wait);
  void charge(Duration time, protocol::WaitClass wait);
  void sample_wait_for_peer();

  Guard guard_;
  delay::Site site_;
  Instant began_;
  delay::CallTime time_;
  const unwind::Registers* registers_;
};

class Call {
 public:
  enum class Expect : std::uint8_t { kAnything, kOutsideWait, kSpin };

  // Settles, unless the thread is not sampled or is inside another call.
  explicit Call(const Caller& caller, Expect expect = Expect::kAnything);

  explicit operator bool() const { return thread_ != nullptr; }

  // Empty if the call is not accounted for, or has been given up on.
  std::optional<EndedCall> end() const;

 private:
  Thread* thread_ = nullptr;
  const void* frame_;
  delay::Site site_{};
  Instant began_;
};

}  // namespace causal::runtime
