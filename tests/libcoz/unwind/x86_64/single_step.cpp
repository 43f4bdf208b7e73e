#include "single_step.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <vector>

#include "unwind/stack_walker.h"

namespace causal::testing {
namespace {

constexpr greg_t kTrapFlag = 0x100;

struct Call {
  std::uintptr_t slot = 0;
  std::uintptr_t return_address = 0;
};

struct Stepping {
  Walks walks;
  std::size_t steps_left = 0;
  unwind::StackBounds bounds = unwind::current_stack_bounds();
  unwind::Registers previous;
  std::array<Call, 64> calls;
  std::size_t call_count = 0;
  std::size_t outer_depth = 0;  // Of the frame that began the stepping.

  // A call is known by its effect, so that the test does not share the walker's decoder.
  void track_calls(const unwind::Registers& now) {
    const std::uintptr_t top = *reinterpret_cast<const std::uintptr_t*>(now.sp);
    if (now.sp == previous.sp - 8 && top - previous.pc - 2 < 8 && top != now.pc) calls.at(call_count++) = {now.sp, top};
    while (call_count > 0 && calls[call_count - 1].slot < now.sp) --call_count;
    previous = now;
  }

  void judge(const unwind::Registers& now) {
    std::array<std::uintptr_t, 128> addresses{};
    const unwind::Walk walk = unwind::walk_stack(now, bounds, addresses.data(), addresses.size());
    if (outer_depth == 0) outer_depth = walk.depth;
    bool agrees = walk.complete ? walk.depth == outer_depth + call_count : walk.depth < outer_depth + call_count;
    for (std::size_t i = 1; i < std::min(walk.depth, call_count + 1); ++i)
      agrees = agrees && addresses[i] + 1 == calls[call_count - i].return_address;
    ++(!agrees ? walks.wrong : walk.complete ? walks.right : walks.cut_short);
    if (!agrees || !walk.complete) (agrees ? walks.last_cut_short : walks.last_wrong) = now.pc;
  }
};

Stepping* volatile stepping = nullptr;
volatile bool is_done = false;

void on_trap(int, siginfo_t*, void* opaque) {
  auto& context = *static_cast<ucontext_t*>(opaque);
  greg_t& flags = context.uc_mcontext.gregs[REG_EFL];
  if (is_done || stepping->steps_left-- == 0) {
    flags &= ~kTrapFlag;
    return;
  }
  flags |= kTrapFlag;
  const unwind::Registers now = unwind::interrupted_registers(context);
  stepping->track_calls(now);
  stepping->judge(now);
}

void print_place(std::ostream& out, std::uintptr_t pc) {
  Dl_info info;
  if (dladdr(reinterpret_cast<void*>(pc), &info) == 0) return;
  out << " (last at " << info.dli_fname << "+0x" << std::hex << pc - reinterpret_cast<std::uintptr_t>(info.dli_fbase)
      << std::dec << ")";
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Walks& walks) {
  print_place(out << walks.right << " right, " << walks.cut_short << " cut short", walks.last_cut_short);
  print_place(out << ", " << walks.wrong << " wrong", walks.last_wrong);
  return out;
}

Walks walk_at_every_instruction(const std::function<void()>& work, std::size_t most_steps) {
  work();
  // On a stack of its own, the handler leaves in place whatever earlier calls left on the program's.
  std::vector<char> room(1 << 17);
  const stack_t stack{.ss_sp = room.data(), .ss_flags = 0, .ss_size = room.size()};
  stack_t old_stack;
  sigaltstack(&stack, &old_stack);
  struct sigaction action {
  }, old_action{};
  action.sa_sigaction = on_trap;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGTRAP, &action, &old_action);

  Stepping state;
  state.steps_left = most_steps;
  stepping = &state;
  is_done = false;
  asm volatile("int3" : : : "memory");
  work();
  is_done = true;
  sigaction(SIGTRAP, &old_action, nullptr);
  sigaltstack(&old_stack, nullptr);
  stepping = nullptr;
  return state.walks;
}

}  // namespace causal::testing
