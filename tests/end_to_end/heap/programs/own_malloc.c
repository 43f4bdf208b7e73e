/* An allocator that is linked into the executable. */
#include <stddef.h>

static _Alignas(16) char arena[1 << 20];
static size_t used;

void* malloc(size_t size) { return arena + (used += (size + 15) / 16 * 16); }
void free(void* block) { (void)block; }
int main(void) { return malloc(100) == NULL; }
