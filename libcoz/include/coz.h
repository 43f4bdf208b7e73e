/* Progress points for the causal profiler. Header-only, for C and C++; there is nothing to link.
 * In a program that is not being profiled, each macro costs one load and one branch.
 *
 *   COZ_PROGRESS;                 a unit of work is done; the point is named after this line
 *   COZ_PROGRESS_NAMED("name");   the same, with a name that several places may share
 *   COZ_BEGIN("name");            a request begins ...
 *   COZ_END("name");              ... and ends, in this thread or another
 *   COZ_BEGIN_ID("name", id);     the same, with an integer or a pointer that tells requests apart, for true
 *   COZ_END_ID("name", id);       percentiles where they overtake one another on the way between threads
 *
 * A name is read the first time that its line runs. For waits that the profiler cannot see by itself:
 *
 *   COZ_PRE_BLOCK;                this thread is about to wait
 *   COZ_POST_BLOCK(skip);         the wait is over; `skip` is true if another thread of the program ended it
 *   COZ_CATCH_UP;                 this thread is about to wake another
 */
#ifndef COZ_H
#define COZ_H

#include <stddef.h>
#include <stdint.h>
#include <string.h> /* Programs written for Coz may count on its header for this one. */

#define COZ_COUNTER_TYPE_THROUGHPUT 1
#define COZ_COUNTER_TYPE_BEGIN 2
#define COZ_COUNTER_TYPE_END 3

#ifdef __cplusplus
#define COZ_CAST_(type, value) reinterpret_cast<type>(value)
#define COZ_NULL_ __null
extern "C" {
#else
#define COZ_CAST_(type, value) ((type)(value))
#define COZ_NULL_ NULL
#endif

typedef struct {
  size_t count;
  size_t backoff;
} coz_counter_t;

/* dlsym under a name of our own: weak, so that no library is needed, and free of <dlfcn.h>'s feature macros. */
extern void* coz_dlsym_(void* handle, const char* name) __asm__("dlsym") __attribute__((weak));

typedef void (*coz_function_t_)(void);

/* One use of a macro. `state` is 0 before its first run, 1 if there is no profiler, and 2 if there is. */
typedef struct {
  int state;
  coz_function_t_ function;
  coz_counter_t* counter;
} coz_site_t_;

static __inline__ coz_function_t_ coz_find_(const char* symbol) {
  void* address = coz_dlsym_ ? coz_dlsym_(COZ_NULL_, symbol) : COZ_NULL_;
  coz_function_t_ function;
  memcpy(&function, &address, sizeof function);
  return function;
}

/* Threads may race here: they all store the same values. */
__attribute__((noinline, unused)) static int coz_resolve_(coz_site_t_* site, const char* symbol, int kind,
                                                          const char* name) {
  typedef coz_counter_t* (*coz_get_t_)(int, const char*);
  const coz_function_t_ function = coz_find_(symbol);
  const coz_function_t_ get = kind ? coz_find_(function ? "_causal_get_point" : "_coz_get_counter") : COZ_NULL_;
  coz_counter_t* const counter = get ? COZ_CAST_(coz_get_t_, get)(kind, name) : COZ_NULL_;
  const int state = (kind ? counter != COZ_NULL_ : function != COZ_NULL_) ? 2 : 1;
  __atomic_store_n(&site->function, function, __ATOMIC_RELAXED);
  __atomic_store_n(&site->counter, counter, __ATOMIC_RELAXED);
  __atomic_store_n(&site->state, state, __ATOMIC_RELEASE);
  return state;
}

static __inline__ int coz_is_on_(coz_site_t_* site, const char* symbol, int kind, const char* name) {
  const int state = __atomic_load_n(&site->state, __ATOMIC_ACQUIRE);
  return (state ? state : coz_resolve_(site, symbol, kind, name)) == 2;
}

/* Under Coz itself there is only a counter to increment. */
__attribute__((noinline, unused)) static void coz_visit_(coz_site_t_* site, int kind, const char* name, uintptr_t id) {
  typedef void (*coz_visit_t_)(coz_counter_t*, uintptr_t, void*);
  if (coz_is_on_(site, "_causal_visit", kind, name)) {
    const coz_function_t_ visit = __atomic_load_n(&site->function, __ATOMIC_RELAXED);
    coz_counter_t* const counter = __atomic_load_n(&site->counter, __ATOMIC_RELAXED);
    if (visit) {
      COZ_CAST_(coz_visit_t_, visit)(counter, id, site);
    } else {
      __atomic_add_fetch(&counter->count, 1, __ATOMIC_RELAXED);
    }
  }
}

__attribute__((noinline, unused)) static void coz_call_(coz_site_t_* site, const char* symbol, int argument) {
  typedef void (*coz_call_t_)(int);
  if (coz_is_on_(site, symbol, 0, COZ_NULL_)) {
    COZ_CAST_(coz_call_t_, __atomic_load_n(&site->function, __ATOMIC_RELAXED))(argument);
  }
}

#ifdef __cplusplus
}
#endif

/* One statement, and so safe as the body of an unbraced `if`. */
#define COZ_AT_SITE_(call)                                                                     \
  do {                                                                                         \
    static coz_site_t_ coz_site_;                                                              \
    if (__builtin_expect(__atomic_load_n(&coz_site_.state, __ATOMIC_RELAXED) != 1, 0)) (call); \
  } while (0)

#define COZ_VISIT_(kind, name, id) COZ_AT_SITE_(coz_visit_(&coz_site_, kind, name, id))
#define COZ_CALL_(symbol, argument) COZ_AT_SITE_(coz_call_(&coz_site_, symbol, argument))
#define COZ_TEXT_(token) #token
#define COZ_LINE_TEXT_(line) COZ_TEXT_(line)

#define COZ_INCREMENT_COUNTER(kind, name) COZ_VISIT_(kind, name, 0)
#define COZ_PROGRESS_NAMED(name) COZ_VISIT_(COZ_COUNTER_TYPE_THROUGHPUT, name, 0)
#define COZ_PROGRESS COZ_PROGRESS_NAMED(__FILE__ ":" COZ_LINE_TEXT_(__LINE__))
#define COZ_BEGIN(name) COZ_VISIT_(COZ_COUNTER_TYPE_BEGIN, name, 0)
#define COZ_END(name) COZ_VISIT_(COZ_COUNTER_TYPE_END, name, 0)
#define COZ_BEGIN_ID(name, id) COZ_VISIT_(COZ_COUNTER_TYPE_BEGIN, name, (uintptr_t)(id) + 1)
#define COZ_END_ID(name, id) COZ_VISIT_(COZ_COUNTER_TYPE_END, name, (uintptr_t)(id) + 1)

#define COZ_PRE_BLOCK COZ_CALL_("_coz_pre_block", 0)
#define COZ_POST_BLOCK(skip) COZ_CALL_("_coz_post_block", (skip) ? 1 : 0)
#define COZ_CATCH_UP COZ_CALL_("_coz_add_delays", 0)

#endif
