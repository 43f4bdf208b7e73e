#include "tools/split_lock/policy.h"

#include <cstring>
#include <sstream>

#include "base/files/small_file.h"
#include "base/proc/machine.h"
#include "counters/machine.h"

namespace causal::split_lock {
namespace {

std::string boot_mode(const std::string& command_line) {
  constexpr std::string_view kOption = "split_lock_detect=";
  std::string mode = "warn";
  std::istringstream words(command_line);
  for (std::string word; words >> word && word != "--";) {
    if (word.starts_with(kOption)) mode = word.substr(kOption.size());
  }
  return mode;
}

// The sleep came with Linux 5.19, and the sysctl that turns it off later.
bool makes_thread_sleep(const std::string& release, const std::string& mitigate) {
  return mitigate.empty() ? strverscmp(release.c_str(), "5.19") >= 0 : !mitigate.starts_with('0');
}

}  // namespace

Policy policy_for(const std::string& cpu_flags, const std::string& command_line, const std::string& release,
                  const std::string& mitigate) {
  const auto has = [&](const std::string& flag) {
    return (' ' + cpu_flags + ' ').find(' ' + flag + ' ') != std::string::npos;
  };
  const bool traps_before = has("split_lock_detect");
  const bool traps_after = has("bus_lock_detect");
  const std::string mode = boot_mode(command_line);
  Policy policy{"warn", "the kernel logs split locks and lets them run"};
  if (mode == "off" || (mode.starts_with("ratelimit:") && traps_before && !traps_after)) {
    policy = {"off", "the kernel ignores split locks"};
  } else if (!traps_before && !traps_after) {
    policy = {"undetected", "this processor does not report split locks to the kernel"};
  } else if (mode == "fatal") {
    policy = {mode, "a split lock kills its program with SIGBUS"};
  } else if (mode.starts_with("ratelimit:")) {
    policy = {mode, "programs are put to sleep to hold the whole machine to that many a second"};
  } else if (traps_before && makes_thread_sleep(release, mitigate)) {
    policy.effect = "the kernel logs a split lock and makes its thread sleep for 10 ms, which samples do not show";
  }
  if (has("hypervisor")) policy.effect += "; this is a virtual machine, and its host may have its own policy";
  return policy;
}

Policy kernel_policy() {
  return policy_for(proc::cpuinfo_field(read_small_file("/proc/cpuinfo"), "flags"), read_small_file("/proc/cmdline"),
                    read_small_file("/proc/sys/kernel/osrelease"),
                    read_small_file("/proc/sys/kernel/split_lock_mitigate"));
}

}  // namespace causal::split_lock
