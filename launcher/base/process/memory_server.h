// Hands shared memory to those of the user's processes that cannot reach it through /proc.
#pragma once

namespace causal::process {

// Starts the server's thread at the first call. Under a seccomp filter, which may kill for a socket, it does nothing.
void serve_shared_memory();

}  // namespace causal::process
