#include "runtime/sampling/stack_sample.h"

#include <cstring>

#include "protocol/membership.h"
#include "runtime/sampling/modules.h"
#include "runtime/sampling/thread_kind.h"

namespace causal::runtime {
namespace {

using protocol::CodeAddress;
using protocol::Sample;
using protocol::WalkEnd;

// Of a stack that is too deep, these frames are kept at its two ends. One place is left for its owner.
constexpr std::size_t kOuterFrames = 32;
constexpr std::size_t kInnerFrames = Sample::kMostFrames - kOuterFrames - 1;
// A thread may be renamed at any time, and asking takes a system call.
constexpr unsigned kSamplesPerName = 16;

// Fills the sample's frames from `thread.addresses`.
void translate(Thread& thread, std::size_t walked) {
  // A function that calls itself again says nothing new.
  const std::size_t depth = std::unique(thread.addresses, thread.addresses + walked) - thread.addresses;
  const protocol::ModuleId own = module_of(to_code_address(reinterpret_cast<std::uintptr_t>(&translate)));
  Sample& sample = thread.sample;
  sample.depth = 0;
  sample.binary = own;
  bool has_owner = false;
  for (std::size_t i = 0; i < depth; ++i) {
    const bool is_in_middle = i >= kInnerFrames && i + kOuterFrames < depth;
    if (is_in_middle && has_owner) continue;
    const CodeAddress address = to_code_address(thread.addresses[i]);
    has_owner = has_owner || is_in_scope(*process.orders, address);
    if (!is_in_middle || has_owner) sample.frames[sample.depth++] = address;
    if (sample.binary == own) sample.binary = module_of(address);
  }
}

void send(Thread& thread, const SampleContext& context) {
  Sample& sample = thread.sample;
  sample.site = context.site;
  sample.age = context.age;
  sample.weight = context.weight;
  sample.wait = context.wait;
  sample.in_call = context.in_call;
  sample.blocked = context.blocked;
  sample.waited_for_peer = context.waited_for_peer;
  sample.talks_outside = std::exchange(thread.talks_outside, false);
  sample.program = own_executable();
  sample.thread = {process.id, thread.id};
  if (thread.samples++ % kSamplesPerName == 0) sample.thread_kind = kind_of(thread);

  protocol::SampleQueue& queue = process.ledger->samples;
  const std::uint64_t number = queue.written.add(1);
  protocol::SampleQueue::Slot& slot = queue.slots[number % protocol::SampleQueue::kSize];
  slot.number.store(0, std::memory_order_relaxed);
  std::atomic_thread_fence(std::memory_order_release);
  std::memcpy(static_cast<void*>(&slot.sample), &sample, offsetof(Sample, frames) + sample.stack().size_bytes());
  slot.number.store(number, std::memory_order_release);
}

}  // namespace

delay::Hit take_sample(Guard& guard, const unwind::Registers& registers, const SampleContext& context) {
  Thread& thread = guard.thread;
  const unwind::Walk walk = unwind::walk_stack(registers, thread.stack, thread.addresses, Thread::kMostWalked);
  translate(thread, walk.depth);
  const bool is_in_reach =
      walk.depth < Thread::kMostWalked && thread.stack.low <= registers.sp && registers.sp < thread.stack.high;
  thread.sample.walk_end = walk.complete ? WalkEnd::kOutermostFrame
                           : is_in_reach ? WalkEnd::kNoUnwindTable
                                         : WalkEnd::kOutOfReach;
  send(thread, context);
  return hit_of(*process.orders, thread.sample);
}

void record_unattributed(Thread& thread, Duration time) {
  thread.sample.depth = 0;
  send(thread, {.weight = time, .in_call = true});
}

}  // namespace causal::runtime
