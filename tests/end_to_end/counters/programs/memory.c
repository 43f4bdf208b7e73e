// memory MIB [MILLISECONDS]: touches each page of one block, fills another with memset, then waits.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char** argv) {
  const size_t size = (size_t)atoi(argv[1]) << 20;
  volatile char* const touched = malloc(size + 1);
  for (size_t i = 0; i < size; i += 4096) touched[i] = 1;  // touch
  char* volatile filled = malloc(size / 2 + 1);
  memset(filled, 1, size / 2);  // fill
  if (argc > 2) usleep(atoi(argv[2]) * 1000);
  return 0;
}
