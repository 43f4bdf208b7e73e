// Starts each new thread through the runtime.
#include <pthread.h>
#include <threads.h>

#include "hooks/call.h"
#include "hooks/next.h"
#include "sampling/signal.h"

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

}  // namespace

CAUSAL_EXPORT(long, pthread_create, long a, long b, long c, long d) {
  return create(next_pthread_create, {{a, b, c, d}}, 2, CAUSAL_CALLER);
}
CAUSAL_EXPORT(long, thrd_create, long a, long b, long c) {
  return create(next_thrd_create, {{a, b, c}}, 1, CAUSAL_CALLER);
}

}  // namespace causal::runtime
