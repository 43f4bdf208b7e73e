#include "sampling/stack_sample.h"

#include <iterator>

#include "sampling/modules.h"

namespace causal::runtime {
namespace {

using session::CodeAddress;
using session::CodeRange;
using session::Sample;
using session::WalkEnd;

// Most samples are in scope within a few frames, and walking further would be wasted.
constexpr std::size_t kShallowWalk = 6;

bool is_in_scope(CodeAddress address) {
  if (module_of(address) >= session::kUnknownModule) return false;
  const session::ScopeMap& map = process.orders->scope_maps[static_cast<std::size_t>(module_of(address))];
  const std::uint64_t length = map.length.load(std::memory_order_acquire);
  const std::uint64_t bit = file_address_of(address) - map.first_address;
  return bit < length && (process.orders->scope_bits[map.first_word + bit / 64].get() >> bit % 64 & 1) != 0;
}

bool is_spin_loop(CodeAddress address) {
  const CodeRange* loops = process.orders->spin_loops;
  return std::any_of(loops, loops + process.orders->spin_loop_count.load(std::memory_order_acquire),
                     [&](const CodeRange& loop) { return loop.begin <= address && address < loop.end; });
}

bool is_in_target(const session::Slice& slice, CodeAddress address) {
  const CodeRange* end = slice.ranges + slice.range_count;
  const CodeRange* range =
      std::upper_bound(slice.ranges, end, address, [](CodeAddress a, const CodeRange& r) { return a < r.end; });
  return range != end && range->begin <= address;
}

struct Verdict {
  bool reached_scope = false;
  delay::Finding finding = delay::Finding::kElsewhere;
};

Verdict examine(Thread& thread, std::size_t depth, const session::Slice& slice) {
  Sample& sample = thread.sample;
  sample.depth = 0;
  Verdict verdict;
  for (std::size_t i = 0; i < depth; ++i) {
    if (i > 0 && thread.addresses[i] == thread.addresses[i - 1]) continue;  // Recursion says nothing new.
    const CodeAddress address = to_code_address(thread.addresses[i]);
    // In a stack that is too deep, the frame that matters most takes the last place.
    if (sample.depth == Sample::kMostFrames && !verdict.reached_scope) --sample.depth;
    if (sample.depth < Sample::kMostFrames) sample.frames[sample.depth++] = address;
    if (!verdict.reached_scope && is_spin_loop(address)) return {true, delay::Finding::kSpinning};
    if ((!verdict.reached_scope || slice.with_callees) && is_in_target(slice, address))
      verdict.finding = delay::Finding::kInTarget;
    verdict.reached_scope = verdict.reached_scope || is_in_scope(address);
    if (verdict.reached_scope && !process.orders->whole_stacks) break;
  }
  return verdict;
}

void send(const Thread& thread, const SampleContext& context) {
  session::SampleQueue& queue = process.ledger->samples;
  const std::uint64_t number = queue.written.add(1);
  session::SampleQueue::Slot& slot = queue.slots[number % session::SampleQueue::kSize];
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
  sample.walk_end = thread.sample.walk_end;
  sample.depth = thread.sample.depth;
  for (std::size_t i = 0; i < thread.sample.depth; ++i) sample.frames[i] = thread.sample.frames[i];
  slot.number.store(number, std::memory_order_release);
}

}  // namespace

delay::Finding take_sample(Thread& thread, const unwind::Registers& registers, const SampleContext& context) {
  const session::Slice& slice = process.orders->current_slice();
  Verdict verdict;
  for (const std::size_t capacity : {kShallowWalk, std::size(thread.addresses)}) {
    if (capacity == kShallowWalk && process.orders->whole_stacks) continue;
    const unwind::Walk walk = unwind::walk_stack(registers, thread.stack, thread.addresses, capacity);
    const bool is_in_reach =
        walk.depth < capacity && thread.stack.low <= registers.sp && registers.sp < thread.stack.high;
    thread.sample.walk_end = walk.complete ? WalkEnd::kOutermostFrame
                             : is_in_reach ? WalkEnd::kNoUnwindTable
                                           : WalkEnd::kOutOfReach;
    verdict = examine(thread, walk.depth, slice);
    if (verdict.reached_scope || walk.depth < capacity) break;
  }
  send(thread, context);
  const bool is_target_wait = slice.wait != session::WaitClass::kNone && slice.wait == context.wait;
  return is_target_wait ? delay::Finding::kInTarget : verdict.finding;
}

void record_unattributed(Thread& thread, Duration time) {
  thread.sample.depth = 0;
  send(thread, {.weight = time, .in_call = true});
}

}  // namespace causal::runtime
