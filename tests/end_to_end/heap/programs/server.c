/* Does what its arguments name, in order, and then holds a block. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

void* volatile kept;

static int take_step(const char* step, char* self) {
  const struct rlimit none = {0, 0};
  int status = 0;
  if (strcmp(step, "daemon") == 0) return daemon(1, 0);
  if (strcmp(step, "pause") == 0) return usleep(400000);
  if (strcmp(step, "exec") == 0) return execl(self, self, "pause", NULL);
  if (strcmp(step, "helper") == 0) return system("sleep 1000 & echo $! > helper");
  if (strcmp(step, "confine") == 0)
    return setrlimit(RLIMIT_NOFILE, &none) || (getuid() == 0 && (chroot(".") || setuid(65534)));
  if (strcmp(step, "worker") == 0 && fork() != 0) exit(wait(&status) < 0 || status != 0);
  return 0;
}

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    if (take_step(argv[i], argv[0]) != 0) return 1;
  }
  kept = malloc(3000000); /* SITE held */
  return 0;
}
