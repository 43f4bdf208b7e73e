// glibc keeps the first versions of these calls beside the current ones, and older releases lack some others.
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hot.h"

// The first condition variables know only the real-time clock.
static void wait_by_the_monotonic_clock(void) {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_t condition;
  pthread_cond_init(&condition, &attributes);
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&mutex);
  struct timespec end, now;
  clock_gettime(CLOCK_MONOTONIC, &end);
  end.tv_nsec += 20000000;
  if (end.tv_nsec >= 1000000000) end.tv_nsec -= 1000000000, ++end.tv_sec;
  EXPECT(pthread_cond_timedwait(&condition, &mutex, &end) == ETIMEDOUT);
  clock_gettime(CLOCK_MONOTONIC, &now);
  EXPECT(now.tv_sec > end.tv_sec || (now.tv_sec == end.tv_sec && now.tv_nsec >= end.tv_nsec));
}

// The first timers are numbered in another way.
static void use_a_timer(void) {
  struct sigevent silent = {.sigev_notify = SIGEV_NONE};
  timer_t timer = (timer_t)-1;
  struct itimerspec left;
  EXPECT(timer_create(CLOCK_MONOTONIC, &silent, &timer) == 0 && timer_gettime(timer, &left) == 0);
}

// The first posix_spawn hands a file that is no program to the shell.
static void spawn_a_text_file(void) {
  FILE* file = fopen("text", "w");
  fputs("exit\n", file);
  fclose(file);
  chmod("text", 0700);
  char* words[] = {"./text", NULL};
  pid_t child;
  EXPECT(posix_spawn(&child, words[0], NULL, NULL, words, environ) == ENOEXEC);
}

int main(void) {
  wait_by_the_monotonic_clock();
  use_a_timer();
  spawn_a_text_file();
  const char* recent[] = {"sem_clockwait", "pthread_cond_clockwait", "epoll_pwait2", "tgkill", "pidfd_spawnp"};
  for (int i = 0; i < 5; ++i) printf("%s: %d\n", recent[i], dlsym(RTLD_DEFAULT, recent[i]) != NULL);
  work(1, NULL);
}
