// Whether this process may use the kernel's perf events, and what to do if it may not.
#pragma once

#include <optional>
#include <string>

namespace causal::perf {

struct Refusal {
  std::string cause;
  std::string remedy;
};

// Why a thread may not sample itself, if it may not. Ask before any other perf_event_open: a filter may kill for that.
std::optional<Refusal> refusal();

// What `error` from perf_event_open means, given kernel.perf_event_paranoid and whether a seccomp filter is in force.
Refusal explain_refusal(int error, std::optional<int> paranoid, bool filtered);

}  // namespace causal::perf
