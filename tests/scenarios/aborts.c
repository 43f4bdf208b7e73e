// It dies of a signal: the status says so, and the profile is kept.
#include "hot.h"

int main(void) {
  work(1, NULL);
  abort();
}
