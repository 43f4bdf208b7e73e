// This process's hold on the memory of its service; protocol/service.h tells how launchers find it.
#pragma once

namespace causal::runtime {

// Joins its parent's service, or begins one. False if the process is not meant to be a service, or cannot be one.
bool join_service();

// The descriptor that keeps the memory within reach, or -1. The program does not know of it, and must not close it.
int service_descriptor_among(unsigned first, unsigned last);

// The program wants that number for itself.
void move_service_descriptor();

}  // namespace causal::runtime
