// vfork, posix_spawn, system, popen and a fork that runs no handlers, while the parent is being sampled.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hot.h"

static int status_of(pid_t child) {
  int status = 0;
  return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int main(int argc, char** argv) {
  if (argc > 1) {
    work(0.3, NULL);
    return argc;
  }
  work(0.1, NULL);
  pid_t child = vfork();
  if (child == 0) _exit(execl(argv[0], argv[0], "1", "2", "3", "4", "5", "6", "7", (char*)NULL));
  EXPECT(status_of(child) == 8);
  EXPECT(posix_spawn(&child, argv[0], NULL, NULL, (char*[]){argv[0], "1", NULL}, environ) == 0 &&
         status_of(child) == 2);
  EXPECT(WEXITSTATUS(system("./app 1 2")) == 3);
  EXPECT(WEXITSTATUS(pclose(popen("./app 1", "r"))) == 2);
  child = _Fork();
  if (child == 0) _exit(usleep(100) == 0 && write(1, "bare\n", 5) == 5 ? 4 : 1);
  EXPECT(status_of(child) == 4);
  EXPECT(execl("./absent", "absent", (char*)NULL) == -1);
}
