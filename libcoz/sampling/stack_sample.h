// Walks a thread's stack, decides whether it is in the target, and sends the sample to the launcher. Signal-safe.
#pragma once

#include "sampling/thread.h"

namespace causal::runtime {

struct SampleContext {
  delay::Site site{};
  Duration age{};
  Duration weight{};
  session::WaitClass wait = session::WaitClass::kNone;
  bool in_call = false;
  bool blocked = false;
};

delay::Finding take_sample(Thread& thread, const unwind::Registers& registers, const SampleContext& context);

// Time whose place in the program is not known.
void record_unattributed(Thread& thread, Duration time);

}  // namespace causal::runtime
