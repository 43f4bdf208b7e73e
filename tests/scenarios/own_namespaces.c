// It is started in user, PID and IPC namespaces of its own, where /proc does not show the launcher.
// needs: root
// start: unshare --user --map-root-user --pid --ipc --fork --mount-proc ./app
#include "hot.h"

int main(void) { work(1, NULL); }
