#pragma once

namespace causal::glibc {

extern "C" [[gnu::weak, gnu::visibility("default")]] char single_threaded_flag asm("__libc_single_threaded");

// True only if the process has never had a second thread. Before 2.32, glibc does not tell.
inline bool is_single_threaded() { return &single_threaded_flag != nullptr && single_threaded_flag != 0; }

}  // namespace causal::glibc
