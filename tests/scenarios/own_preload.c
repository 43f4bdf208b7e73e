// The user's own preload wraps a call that we wrap too, and still takes effect.
// build: cc $FLAGS -DLIBRARY -shared -fPIC $CASE -o own.so && cc $FLAGS $CASE -o app
// under: env LD_PRELOAD=./own.so
#ifdef LIBRARY
int fdatasync(int descriptor) { return descriptor + 40; }
#else
#include <unistd.h>

#include "hot.h"
int main(void) {
  work(1, NULL);
  EXPECT(fdatasync(2) == 42);
}
#endif
