// Handlers run for long on the program's signal stack, nest there, jump out of it, and call each other.
// build: cc $FLAGS -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -Wl,-z,now $CASE -o app
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "hot.h"

enum { kSize = 1 << 16 };
static char* memory;
static sigjmp_buf out;
static volatile int inner_calls, is_right = 1;
static char* volatile deepest;

static int is_inside(const void* address) { return (size_t)((const char*)address - memory) < kSize; }

static void inner(int signal) {
  deepest = __builtin_frame_address(0);
  inner_calls += signal == SIGUSR2;
}

static void outer(int signal, siginfo_t* info, void* context) {
  stack_t seen;
  raise(SIGUSR2);
  is_right &= is_inside(&seen) && is_inside(info) && is_inside(context) && is_inside(deepest) && deepest < (char*)&seen;
  is_right &= sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_ONSTACK;
  is_right &= sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == -1 && errno == EPERM;
  memset(memory, 1, (char*)&seen - memory - 512);
  for (volatile long n = 0; n < 20000000;) n = n + 1;
  for (char* at = memory; at < (char*)&seen - 512; ++at) is_right &= *at == 1;
  is_right &= info->si_signo == signal;
  if (signal == SIGALRM) siglongjmp(out, 1);
}

static void run(void) {
  volatile double kept = 1.5;
  const double in_register = kept * 3;
  raise(SIGUSR1);
  EXPECT(in_register == 4.5);
  if (sigsetjmp(out, 1) == 0) raise(SIGALRM);
  work(1, NULL);
}

int main(void) {
  char stack[kSize];  // Above the frames that a handler jumps to.
  memory = stack;
  EXPECT(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = kSize}, NULL) == 0);
  struct sigaction action = {.sa_sigaction = outer, .sa_flags = SA_ONSTACK | SA_SIGINFO | SA_NODEFER}, seen;
  sigaction(SIGUSR1, &action, NULL);
  sigaction(SIGALRM, &action, NULL);
  sigaction(SIGUSR2, &(struct sigaction){.sa_handler = inner, .sa_flags = SA_ONSTACK}, NULL);
  run();
  EXPECT(is_right && inner_calls == 2);
  EXPECT(sigaction(SIGUSR1, NULL, &seen) == 0 && seen.sa_sigaction == outer);
  EXPECT(signal(SIGUSR2, SIG_DFL) == inner);
  EXPECT(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
  puts("done");
}
