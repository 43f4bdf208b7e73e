// requests MILLISECONDS: two processes each serve five requests of at least that length.
#include <coz.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char** argv) {
  fork();
  for (int i = 0; i < 5; ++i) {
    COZ_BEGIN("request");
    usleep(atoi(argv[argc - 1]) * 1000);
    COZ_END("request");
    COZ_PROGRESS_NAMED("served");
  }
  wait(NULL);
  return 0;
}
