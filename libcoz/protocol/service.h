// The memory of a service: a program that runs with no launcher, and that launchers attach to.
//
// Its first process makes one memory file, and every process keeps that open under a high descriptor. A launcher opens
// it through /proc/PID/fd, so the kernel decides who may, and no namespace is in the way.
#pragma once

#include <fcntl.h>

#include "protocol/layout.h"

namespace causal::protocol {

// If it is set, a process that is in no run is a service.
inline constexpr char kServiceVariable[] = "CAUSAL_SERVE";
inline constexpr char kServiceFileName[] = "causal-service";
// A process takes the first of these that is free and within its limit.
inline constexpr int kServiceDescriptors[] = {1023, 1022, 253, 252, 63, 62};
inline constexpr int kServiceSeals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL;

// Locks on these bytes of the file last as long as their owners do. Its processes share the first.
inline constexpr struct flock kLockOfMembers = {.l_type = F_RDLCK, .l_start = 0, .l_len = 1};
inline constexpr struct flock kLockOfLauncher = {.l_type = F_WRLCK, .l_start = 1, .l_len = 1};

struct ServiceMemory {
  Orders orders;
  alignas(65536) Ledger ledger;  // On a page of its own.
};

}  // namespace causal::protocol
