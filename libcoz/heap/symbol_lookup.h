// Finds symbols by reading the loader's list of objects. The first allocation may be made under any of libc's locks,
// and dlsym and dlerror take several; these take none, and do not allocate.
#pragma once

#include <link.h>

namespace causal::heap {

// The first object that defines `name`, or null.
const link_map* first_definer(const char* name);

// What dlsym(RTLD_NEXT, name) gives, among the objects that the program started with.
void* next_definition(const char* name);

// Makes the loader pass over our own definition from now on. What is bound to it already stays so.
void withdraw_definition(const char* name);

}  // namespace causal::heap
