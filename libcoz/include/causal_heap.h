/* Named snapshots for `causal heap`. Header-only, for C and C++; there is nothing to link.
 * In a program that is not being profiled, each macro costs one load and one branch, and evaluates no argument.
 *
 *   CAUSAL_HEAP_SNAPSHOT("loaded");            records this process's heap as it is now
 *   CAUSAL_HEAP_SNAPSHOT_AT("step", time);     the same, at a time of the program's own, in nanoseconds
 *
 * The calling thread waits until the snapshot has been taken. Do not use them in a signal handler.
 */
#ifndef CAUSAL_HEAP_H
#define CAUSAL_HEAP_H

#include "coz.h"

typedef void (*causal_heap_snapshot_t_)(const char* name, int has_time, int64_t time);

#define CAUSAL_HEAP_CALL_(name, has_time, time)                                                                  \
  COZ_AT_SITE_(coz_is_on_(&coz_site_, "_causal_heap_snapshot", 0, COZ_NULL_)                                     \
                   ? COZ_CAST_(causal_heap_snapshot_t_, __atomic_load_n(&coz_site_.function, __ATOMIC_RELAXED))( \
                         name, has_time, time)                                                                   \
                   : (void)0)

#define CAUSAL_HEAP_SNAPSHOT(name) CAUSAL_HEAP_CALL_(name, 0, 0)
#define CAUSAL_HEAP_SNAPSHOT_AT(name, time) CAUSAL_HEAP_CALL_(name, 1, time)

#endif
