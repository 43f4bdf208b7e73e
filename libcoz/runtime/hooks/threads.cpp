// Starts each new thread through the runtime.
#include <pthread.h>
#include <threads.h>

#include <array>

#include "runtime/hooks/rules.h"
#include "runtime/sampling/signal.h"

namespace causal::runtime {
namespace {

using Routine = void* (*)(void*);

CAUSAL_NEXT(pthread_create);
CAUSAL_NEXT(thrd_create);

// A C11 routine returns an int in the same register, so this serves for both.
void* run_thread(void* state) {
  auto& thread = *static_cast<Thread*>(state);
  const Routine routine = thread.routine;
  void* argument = thread.argument;
  if (process.sandboxed.get()) return routine(argument);
  reclaim_signal_if_needed();
  start_thread(thread);
  return routine(argument);
}

// The routine and its argument are `arguments.words[index]` and the next.
long create(Next& next, Arguments arguments, int index, const Caller& caller) {
  const std::uint64_t site = delay::mix(as_word(caller.return_address), arguments.words[index]);
  Thread* thread = join_run() ? prepare_thread(site) : nullptr;
  if (thread == nullptr) return next(arguments);
  thread->routine = arguments.get<Routine>(index);
  thread->argument = arguments.get<void*>(index + 1);
  arguments.words[index] = as_word(&run_thread);
  arguments.words[index + 1] = as_word(thread);
  const long result = next(arguments);
  if (static_cast<int>(result) != 0) discard_thread(*thread);
  reclaim_signal_if_needed();
  return result;
}

// libc makes a thread for each notification by a call that cannot be wrapped. So the program's function is replaced by
// one that adopts the thread first. The argument is the program's, so each function needs a replacement of its own.
using Notify = void (*)(sigval);
constexpr std::size_t kMostNotifyFunctions = 16;
constinit Relaxed<Notify> notify_functions[kMostNotifyFunctions];

template <std::size_t kIndex>
void adopt_and_notify(sigval value) {
  const Notify notify = notify_functions[kIndex].get();
  if (!process.sandboxed.get()) adopt_thread(as_word(notify));
  notify(value);
}

Notify replacement_for(Notify function) {
  constexpr auto kReplacements = []<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
    return std::array{&adopt_and_notify<kIndex>...};
  }
  (std::make_index_sequence<kMostNotifyFunctions>());
  for (std::size_t index = 0; index < kMostNotifyFunctions; ++index) {
    Notify seen = nullptr;
    if (notify_functions[index].replace(seen, function) || seen == function) return kReplacements[index];
  }
  return function;
}

}  // namespace

long rule::starts_libc_thread(Next& next, const Arguments& arguments, const Caller&) {
  const long result = next(arguments);
  if (active_thread() != nullptr) reclaim_signal_if_needed();
  return result;
}

long rule::notifies_by_thread(Next& next, const Arguments& arguments, const Caller& caller) {
  const auto* wanted = arguments.get<const sigevent*>(1);
  if (wanted == nullptr || wanted->sigev_notify != SIGEV_THREAD) return next(arguments);
  sigevent event = *wanted;
  event.sigev_notify_function = replacement_for(event.sigev_notify_function);
  Arguments changed = arguments;
  changed.words[1] = as_word(&event);
  return starts_libc_thread(next, changed, caller);
}

CAUSAL_EXPORT(long, pthread_create, long a, long b, long c, long d) {
  return create(next_pthread_create, {{a, b, c, d}}, 2, CAUSAL_CALLER);
}
CAUSAL_EXPORT(long, thrd_create, long a, long b, long c) {
  return create(next_thrd_create, {{a, b, c}}, 1, CAUSAL_CALLER);
}

}  // namespace causal::runtime
