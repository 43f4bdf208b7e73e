// Calls that start programs, unload libraries or restrict the process.
#include <linux/seccomp.h>
#include <sys/prctl.h>

#include <cstdarg>

#include "glibc/find_object.h"
#include "runtime/hooks/rules.h"
#include "runtime/sampling/modules.h"
#include "runtime/sampling/sampler.h"

namespace causal::runtime {
namespace {

// The launcher compares this count with that of the programs that joined, and so learns of those that could not.
void count_started(int programs) {
  if (process.ledger != nullptr) process.ledger->health.programs_started.add(programs);
}

CAUSAL_NEXT(execve);
CAUSAL_NEXT(execv);
CAUSAL_NEXT(execvp);

// The list forms take any number of arguments, so they are passed on as the vector forms.
int exec_list(Next& next, const char* path, const char* first, va_list rest, const Caller& caller) {
  va_list counting;
  va_copy(counting, rest);
  std::size_t count = 1;
  for (const char* word = first; word != nullptr; word = va_arg(counting, const char*)) ++count;
  va_end(counting);
  auto** words = static_cast<const char**>(__builtin_alloca(count * sizeof first));
  words[0] = first;
  for (std::size_t i = 1; i < count; ++i) words[i] = va_arg(rest, const char*);
  char** environment = &next == &next_execve ? va_arg(rest, char**) : nullptr;
  return static_cast<int>(rule::exec(next, {{as_word(path), as_word(words), as_word(environment)}}, caller));
}

}  // namespace

#define CAUSAL_EXEC_LIST(symbol, vector_form)                                           \
  CAUSAL_EXPORT(int, symbol, const char* path, const char* first, ...) {                \
    va_list rest;                                                                       \
    va_start(rest, first);                                                              \
    const int result = exec_list(next_##vector_form, path, first, rest, CAUSAL_CALLER); \
    va_end(rest);                                                                       \
    return result;                                                                      \
  }

CAUSAL_EXEC_LIST(execl, execv)
CAUSAL_EXEC_LIST(execlp, execvp)
CAUSAL_EXEC_LIST(execle, execve)

// This may run in a vfork child, which shares the thread's state with its parent and so must leave it alone.
long rule::exec(Next& next, const Arguments& arguments, const Caller&) {
  count_started(1);
  const long result = next(arguments);
  count_started(-1);
  return result;
}

// The end of a process wakes whoever waits for it. Nothing is shut down, so a vfork child may come here too.
long rule::exit(Next& next, const Arguments& arguments, const Caller& caller) {
  cross(caller, Frequent::kWakes);
  if (process.ledger != nullptr) process.ledger->last_exit.set(now());
  await_launcher();
  return next(arguments);
}

long rule::spawn(Next& next, const Arguments& arguments, const Caller& caller) {
  const long result = wait(next, arguments, caller);
  if (static_cast<int>(result) == 0) count_started(1);
  return result;
}

long rule::shell_command(Next& next, const Arguments& arguments, const Caller& caller) {
  count_started(1);
  return wait(next, arguments, caller);
}

long rule::dlclose(Next& next, const Arguments& arguments, const Caller&) {
  const long result = glibc::close_library(next.as<int(void*)>(), arguments.get<void*>(0));
  forget_modules();
  return result;
}

// A filter may kill the process for a call that only we make, so sampling stops while it still can.
void rule::enter_sandbox() {
  if (process.ledger == nullptr || process.sandboxed.get()) return;
  process.sandboxed.set(true);
  process.ledger->sandboxed_processes.add(1);
  if (this_thread != nullptr) stop_sampling(*this_thread);
}

long rule::prctl(Next& next, const Arguments& arguments, const Caller&) {
  const bool installs = arguments.get<int>(1) == SECCOMP_MODE_STRICT || arguments.get<void*>(2) != nullptr;
  if (arguments.get<int>(0) == PR_SET_SECCOMP && installs) enter_sandbox();
  return next(arguments);
}

}  // namespace causal::runtime
