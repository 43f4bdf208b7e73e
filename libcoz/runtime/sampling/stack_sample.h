// Walks a thread's stack, and sends the sample to the launcher. Signal-safe.
#pragma once

#include "runtime/sampling/guard.h"

namespace causal::runtime {

struct SampleContext {
  delay::Site site{};
  Duration age{};
  Duration weight{};
  protocol::WaitClass wait = protocol::WaitClass::kNone;
  bool in_call = false;
  bool blocked = false;
  bool waited_for_peer = false;
};

delay::Hit take_sample(Guard& guard, const unwind::Registers& registers, const SampleContext& context);

// Time whose place in the program is not known.
void record_unattributed(Thread& thread, Duration time);

}  // namespace causal::runtime
