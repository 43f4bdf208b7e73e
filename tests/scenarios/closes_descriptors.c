// Like a daemon, it closes what it inherited and expects the lowest numbers to be free.
#include <fcntl.h>
#include <unistd.h>

#include "hot.h"

int main(void) {
  closefrom(3);
  EXPECT(open("scratch", O_RDWR | O_CREAT | O_TRUNC, 0666) == 3);
  work(1, NULL);
  EXPECT(lseek(3, 0, SEEK_END) == 0);
}
