// What the kernel does to a program that takes a split lock.
#pragma once

#include <string>

namespace causal::split_lock {

struct Policy {
  std::string mode;  // "undetected", "off", "warn", "fatal" or "ratelimit:N".
  std::string effect;
};

// From the CPU's flags, the kernel's command line and release, and the text of the sysctl kernel.split_lock_mitigate.
Policy policy_for(const std::string& cpu_flags, const std::string& command_line, const std::string& release,
                  const std::string& mitigate);
Policy kernel_policy();

}  // namespace causal::split_lock
