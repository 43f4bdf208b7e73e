#include <stdlib.h>

void* volatile kept;

int main(void) {
  for (int i = 0; i < 200000; ++i) {
    kept = malloc(50);        /* SITE kept */
    free(kept = malloc(300)); /* SITE temporary */
  }
  kept = malloc(10000000); /* SITE large */
  return 0;
}
