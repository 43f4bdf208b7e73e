// Keeps the program's signal stacks as it expects them. Its handlers and masks need nothing: see session::kSignal.
#include "hooks/rules.h"
#include "sampling/signal.h"

namespace causal::runtime::rule {
namespace {

unsigned long& first_word(sigset_t& set) { return set.__val[0]; }

}  // namespace

// A small alternate stack has room for one signal frame only, so no sample may arrive while a handler is on it.
// A handler that blocks nothing is left alone, since it may jump out and never restore the mask.
long sigaction(Next& next, const Arguments& arguments, const Caller&) {
  const auto* wanted = arguments.get<const struct sigaction*>(1);
  auto* previous = arguments.get<struct sigaction*>(2);
  Arguments changed = arguments;
  struct sigaction action;
  if (wanted != nullptr && process.ledger != nullptr) {
    action = *wanted;
    const bool shield = (action.sa_flags & (SA_ONSTACK | SA_NODEFER)) == SA_ONSTACK;
    first_word(action.sa_mask) =
        shield ? first_word(action.sa_mask) | kSignalBit : first_word(action.sa_mask) & ~kSignalBit;
    changed.words[1] = as_word(&action);
  }
  const long result = next(changed);
  if (static_cast<int>(result) == 0 && previous != nullptr) first_word(previous->sa_mask) &= ~kSignalBit;
  return result;
}

// For a handler that jumps out and then unblocks only its own signal.
long sigprocmask(Next& next, const Arguments& arguments, const Caller&) {
  if (arguments.get<int>(0) == SIG_UNBLOCK && active_thread() != nullptr) {
    kernel(SYS_rt_sigprocmask, SIG_UNBLOCK, &kSignalBit, nullptr, sizeof kSignalBit);
  }
  return next(arguments);
}

// The stack that we lend is hidden, or the program might take it for its own, and free it.
long sigaltstack(Next& next, const Arguments& arguments, const Caller&) {
  const long result = next(arguments);
  if (static_cast<int>(result) != 0 || this_thread == nullptr) return result;
  const stack_t ours = lent_signal_stack(*this_thread);
  const auto* wanted = arguments.get<const stack_t*>(0);
  auto* previous = arguments.get<stack_t*>(1);
  if (wanted != nullptr && wanted != previous && (wanted->ss_flags & SS_DISABLE) != 0 && this_thread->active)
    kernel(SYS_sigaltstack, &ours, nullptr);
  if (previous != nullptr && previous->ss_sp == ours.ss_sp) *previous = {.ss_flags = SS_DISABLE};
  return result;
}

}  // namespace causal::runtime::rule
