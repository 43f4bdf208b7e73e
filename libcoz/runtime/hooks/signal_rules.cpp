// Keeps the program's handlers and signal stacks as it expects them; sampling/signal_stack.h tells how.
// Its masks need nothing: see protocol::kSignal.
#include <cerrno>

#include "runtime/hooks/rules.h"
#include "runtime/sampling/signal_stack.h"

namespace causal::runtime::rule {
namespace {

CAUSAL_NEXT(siglongjmp);

}  // namespace

long sigaction(Next& next, const Arguments& arguments, const Caller&) {
  const auto* wanted = arguments.get<const struct sigaction*>(1);
  auto* previous = arguments.get<struct sigaction*>(2);
  Arguments changed = arguments;
  struct sigaction action;
  if (wanted != nullptr && (wanted->sa_flags & SA_ONSTACK) != 0) {
    action = *wanted;
    action.sa_handler = stub_for(action.sa_handler);
    changed.words[1] = as_word(&action);
  }
  const long result = next(changed);
  if (static_cast<int>(result) == 0 && previous != nullptr) previous->sa_handler = handler_behind(previous->sa_handler);
  return result;
}

long signal(Next& next, const Arguments& arguments, const Caller&) {
  return as_word(handler_behind(reinterpret_cast<sighandler_t>(next(arguments))));
}

long sigaltstack(Next&, const Arguments& arguments, const Caller&) {
  const long result = change_program_signal_stack(arguments.get<const stack_t*>(0), arguments.get<stack_t*>(1));
  if (result == 0) return 0;
  errno = static_cast<int>(-result);
  return -1;
}

// A fortified jump to a lower address aborts, unless the kernel says that it starts from the signal stack.
long fortified_jump(Next& next, const Arguments& arguments, const Caller&) {
  return is_on_program_signal_stack() ? next_siglongjmp(arguments) : next(arguments);
}

}  // namespace causal::runtime::rule
