// A process that has more system-call filters than the launcher may be killed for a call that the launcher survived.
#pragma once

#include <fcntl.h>
#include <sys/prctl.h>

#include <string_view>

#include "kernel/system_call.h"

namespace causal::protocol {

// How many the calling process is under. Where /proc does not tell, one stands for any number.
inline int seccomp_filters() {
  if (kernel(SYS_prctl, PR_GET_SECCOMP) <= 0) return 0;
  constexpr std::string_view kField = "Seccomp_filters:\t";
  const long file = kernel(SYS_openat, AT_FDCWD, "/proc/self/status", O_RDONLY | O_CLOEXEC);
  if (file < 0) return 1;
  char text[4096];
  const long size = kernel(SYS_read, file, text, sizeof text);
  kernel(SYS_close, file);
  int count = 0;
  std::size_t matched = 0;
  for (long i = 0; i < size && (matched < kField.size() || text[i] != '\n'); ++i) {
    if (matched == kField.size()) {
      count = 10 * count + text[i] - '0';
    } else {
      matched = text[i] == kField[matched] ? matched + 1 : 0;
    }
  }
  return count > 0 ? count : 1;
}

}  // namespace causal::protocol
