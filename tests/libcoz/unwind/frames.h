// Each function calls `visit` from beneath one kind of frame.
#pragma once

namespace causal::testing {

using Visit = void (*)();

void beneath_recursion(Visit visit, int depth);
void beneath_large_frame(Visit visit);
void beneath_alloca(Visit visit, int size);
void beneath_realigned_frame(Visit visit, int size);
void beneath_libc(Visit visit);

}  // namespace causal::testing
