// Each system call of the profiler's is a context switch.
// under: strace -f -o /dev/null
#include "plain.c"
