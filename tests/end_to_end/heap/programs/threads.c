/* Threads that come and go, free one another's blocks, and are forked from under. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { kRounds = 20, kThreads = 4, kBlocks = 2000 };
void* blocks[kThreads][kBlocks];
void* volatile kept;

static void* replace_blocks(void* row) {
  for (void** block = row; block < (void**)row + kBlocks; ++block) {
    free(*block);
    *block = malloc(24); /* SITE worker */
  }
  return NULL;
}

int main(void) {
  for (int round = 0; round < kRounds; ++round) {
    pthread_t threads[kThreads];
    for (int i = 0; i < kThreads; ++i)
      pthread_create(&threads[i], NULL, replace_blocks, blocks[(i + round) % kThreads]);
    kept = malloc(10); /* SITE parent */
    if (fork() == 0) {
      free(kept);
      kept = malloc(77); /* SITE child */
      _exit(0);
    }
    for (int i = 0; i < kThreads; ++i) pthread_join(threads[i], NULL);
  }
  for (int status; wait(&status) > 0;) {
    if (status != 0) return 1;
  }
  return 0;
}
