#include "runtime/sampling/stack_sample.h"

#include "protocol/membership.h"
#include "runtime/sampling/modules.h"

namespace causal::runtime {
namespace {

using protocol::CodeAddress;
using protocol::Sample;
using protocol::WalkEnd;

// Most samples are in scope within a few frames, and walking further would be wasted.
constexpr std::size_t kShallowWalk = 6;

struct Frames {
  std::size_t count = 0;
  std::optional<std::size_t> owner;
};

// Fills `thread.frames` from `thread.addresses`, as far as the launcher wants them.
Frames translate(Thread& thread, std::size_t depth) {
  Frames frames;
  for (std::size_t i = 0; i < depth && (!frames.owner || process.orders->whole_stacks); ++i) {
    if (i > 0 && thread.addresses[i] == thread.addresses[i - 1]) continue;  // Recursion says nothing new.
    const CodeAddress address = thread.frames[frames.count] = to_code_address(thread.addresses[i]);
    if (!frames.owner && is_in_scope(*process.orders, address)) frames.owner = frames.count;
    ++frames.count;
  }
  return frames;
}

void send(const Thread& thread, const SampleContext& context, const Frames& frames, WalkEnd walk_end) {
  protocol::SampleQueue& queue = process.ledger->samples;
  const std::uint64_t number = queue.written.add(1);
  protocol::SampleQueue::Slot& slot = queue.slots[number % protocol::SampleQueue::kSize];
  slot.number.store(0, std::memory_order_relaxed);
  std::atomic_thread_fence(std::memory_order_release);
  Sample& sample = slot.sample;
  sample.site = context.site;
  sample.age = context.age;
  sample.weight = context.weight;
  sample.wait = context.wait;
  sample.in_call = context.in_call;
  sample.blocked = context.blocked;
  sample.program = own_executable();
  sample.thread = {process.id, thread.id};
  sample.walk_end = walk_end;
  const std::size_t depth = std::min(frames.count, Sample::kMostFrames);
  sample.depth = depth;
  for (std::size_t i = 0; i < depth; ++i) sample.frames[i] = thread.frames[i];
  // In a stack that is too deep, the frame that matters most takes the last place.
  if (const std::size_t most = frames.owner.value_or(frames.count - 1); depth > 0 && most >= depth)
    sample.frames[depth - 1] = thread.frames[most];
  slot.number.store(number, std::memory_order_release);
}

}  // namespace

delay::Hit take_sample(Guard& guard, const unwind::Registers& registers, const SampleContext& context) {
  Thread& thread = guard.thread;
  for (std::size_t capacity = process.orders->whole_stacks ? Thread::kMostWalked : kShallowWalk;;
       capacity = Thread::kMostWalked) {
    const unwind::Walk walk = unwind::walk_stack(registers, thread.stack, thread.addresses, capacity);
    const Frames frames = translate(thread, walk.depth);
    const delay::Hit hit = hit_of(*process.orders, {thread.frames, frames.count}, context.wait);
    if (!frames.owner && !hit.is_spinning && walk.depth == capacity && capacity < Thread::kMostWalked) continue;
    const bool is_in_reach =
        walk.depth < capacity && thread.stack.low <= registers.sp && registers.sp < thread.stack.high;
    send(thread, context, frames,
         walk.complete ? WalkEnd::kOutermostFrame
         : is_in_reach ? WalkEnd::kNoUnwindTable
                       : WalkEnd::kOutOfReach);
    return hit;
  }
}

void record_unattributed(Thread& thread, Duration time) { send(thread, {.weight = time, .in_call = true}, {}, {}); }

}  // namespace causal::runtime
