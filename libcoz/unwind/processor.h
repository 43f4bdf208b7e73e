// Selects what the walker must know of the processor.
#pragma once

#if defined(__x86_64__)
#include "unwind/processor_x86_64.h"
#elif defined(__aarch64__)
#include "unwind/processor_arm64.h"
#else
#error "The stack walker knows x86-64 and arm64."
#endif
