/* A brief peak, named snapshots, and the ending that its argument names. */
#include <causal_heap.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void* volatile kept;

int main(int argc, char** argv) {
  const char* ending = argc > 1 ? argv[1] : "";
  kept = malloc(1000); /* SITE early */
  CAUSAL_HEAP_SNAPSHOT("first");
  kept = malloc(5000000); /* SITE spike */
  free(kept);
  for (int i = 0; i < 30; ++i) kept = malloc(100); /* SITE late */
  CAUSAL_HEAP_SNAPSHOT_AT("second", 7000000000000);

  if (strcmp(ending, "killed") == 0) raise(SIGKILL);
  if (strcmp(ending, "waits") == 0) {
    fclose(fopen("waiting", "w"));
    while (access("waiting", F_OK) == 0) usleep(1000);
    for (int i = 0; i < 100; ++i) CAUSAL_HEAP_SNAPSHOT("afterwards");
    fclose(fopen("finished", "w"));
  }
  return 7;
}
