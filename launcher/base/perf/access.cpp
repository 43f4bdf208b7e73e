#include "base/perf/access.h"

#include <fmt/format.h>
#include <linux/perf_event.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstring>

#include "base/files/descriptor.h"
#include "base/perf/event.h"
#include "base/proc/machine.h"
#include "base/process/throwaway.h"

namespace causal::perf {
namespace {

// The kernel checks permission first, and only then finds that there is no such event. So this takes microseconds.
int error_from_opening() {
  perf_event_attr attributes{.type = PERF_TYPE_SOFTWARE, .size = sizeof attributes, .config = ~std::uint64_t{0} >> 33};
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  const Descriptor event = open_event(attributes);
  return event || errno == ENOENT ? 0 : errno;
}

}  // namespace

Refusal explain_refusal(int error, std::optional<int> paranoid, bool filtered) {
  // Levels above 2 are Debian's and Ubuntu's own, and yield only to CAP_SYS_ADMIN.
  const std::string lower_level =
      "`sudo sysctl kernel.perf_event_paranoid=2`, on the host if this is a container. CAP_PERFMON does not lift a "
      "level above 2.";
  if (error == EACCES && paranoid > 2)
    return {fmt::format("kernel.perf_event_paranoid is {}", *paranoid), "Allow them with " + lower_level};
  if (filtered && (error == EPERM || error == ENOSYS || error == EACCES)) {
    return {"a seccomp filter refuses perf_event_open",
            "Allow that call: with --cap-add PERFMON in Docker 23 or later, --cap-add SYS_ADMIN in an older one, or "
            "SystemCallFilter=perf_event_open in a systemd unit." +
                (paranoid > 2 ? " Also run " + lower_level : "")};
  }
  if (error == EACCES || error == EPERM) {
    return {"a security policy refuses perf_event_open", "Look for the refusal in the logs of SELinux or AppArmor."};
  }
  return {fmt::format("this kernel has no perf events ({})", std::strerror(error)),
          "Use a kernel built with CONFIG_PERF_EVENTS."};
}

std::optional<Refusal> refusal() {
  const bool filtered = prctl(PR_GET_SECCOMP) > 0;
  const int error = filtered ? process::in_throwaway_child(error_from_opening).value_or(EPERM) : error_from_opening();
  return error == 0 ? std::nullopt : std::optional(explain_refusal(error, proc::perf_paranoia(), filtered));
}

}  // namespace causal::perf
