#include "counters/opening.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <cerrno>
#include <cstring>

#include "base/perf/access.h"
#include "base/perf/event.h"
#include "base/proc/machine.h"

namespace causal::counters {
namespace {

// Only on need, since a program that is started afterwards inherits the limit.
bool raise_descriptor_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur == limit.rlim_max) return false;
  limit.rlim_cur = limit.rlim_max;
  return setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

// Asked once, and before any other perf_event_open: a system-call filter may kill for that call.
const std::optional<perf::Refusal>& total_refusal() {
  static const std::optional<perf::Refusal> refusal = perf::refusal();
  return refusal;
}

bool counts_kernel(const Encoding& encoding, const Modes& modes) {
  return encoding.privilege == Privilege::kTargets ? modes.kernel : encoding.privilege != Privilege::kUser;
}

bool has_hardware_counters() {
  const Place self{.thread = 0};
  const Opened cycles = open_event(attributes_for({PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES}, self, {}), self);
  return cycles.failure == 0;
}

std::string permission_reason(const Place& place, bool in_kernel) {
  const int needed = place.thread < 0 ? 0 : in_kernel ? 1 : 2;
  const int level = proc::perf_paranoia().value_or(0);
  if (const auto& refusal = total_refusal()) {
    return fmt::format(
        "{}. {}{}", refusal->cause, refusal->remedy,
        needed < 2 && level > needed ? fmt::format(" This count needs kernel.perf_event_paranoid={}.", needed) : "");
  }
  if (level > needed) {
    return fmt::format("{}kernel.perf_event_paranoid is {}; run `sudo sysctl kernel.perf_event_paranoid={}`",
                       needed == 1 ? "it is counted in kernel mode, and " : "", level, needed);
  }
  if (place.thread > 0) return "permission denied; the process may be another user's, which needs CAP_PERFMON";
  return "a security policy forbids it; look for the refusal in the logs of SELinux or AppArmor";
}

}  // namespace

perf_event_attr attributes_for(const Encoding& encoding, const Place& place, const Modes& modes) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = encoding.type;
  attributes.config = encoding.config;
  attributes.config1 = encoding.config1;
  attributes.inherit = place.thread >= 0;
  attributes.disabled = modes.from_exec;
  attributes.enable_on_exec = modes.from_exec;
  attributes.exclude_user = encoding.privilege == Privilege::kKernel;
  attributes.exclude_kernel = !counts_kernel(encoding, modes);
  attributes.exclude_hv = attributes.exclude_kernel;
  attributes.exclude_host = modes.guests_only || encoding.guests_only;
  return attributes;
}

Opened open_event(perf_event_attr attributes, const Place& place, int leader) {
  if (total_refusal()) return {Descriptor(), EPERM};
  for (;;) {
    if (Descriptor event = perf::open_event(attributes, {place.thread, place.cpu, place.cgroup}, leader))
      return {std::move(event)};
    const int failure = errno;
    if (failure != EMFILE || !raise_descriptor_limit()) return {Descriptor(), failure};
  }
}

std::string refusal_reason(int failure, const Encoding& encoding, const Place& place, const Modes& modes) {
  switch (failure) {
    case EACCES:
    case EPERM: return permission_reason(place, counts_kernel(encoding, modes));
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
    case EINVAL:
      return has_hardware_counters() ? "this processor does not offer the event"
                                     : "this machine has no hardware counters, as is usual in a virtual one";
    case ESRCH: return "the process has ended";
    case EMFILE: return "too many open files; raise the limit with `ulimit -n`";
    case EBUSY: return "another program has the counters to itself";
    default: return fmt::format("perf_event_open failed: {}", std::strerror(failure));
  }
}

}  // namespace causal::counters
