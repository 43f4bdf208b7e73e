/* As a library, it makes the process's first allocation, under libc's locale lock. As a program, it takes that lock. */
#include <locale.h>

#ifdef LIBRARY
__attribute__((constructor)) static void begin(void) { freelocale(newlocale(LC_ALL_MASK, "C.UTF-8", 0)); }
#else
int main(void) {
  setlocale(LC_ALL, "C.UTF-8");
  return !setlocale(LC_ALL, "C");
}
#endif
