// How marks, the roles of frames and the reasons for time without a line are spelled in profiles and reports.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "profile/stacks.h"

namespace causal::profile {

// Each is in the order of its enumeration.
inline constexpr std::array<std::string_view, 7> kMarkNames = {
    "", "overrun", "throttled", "failed", "interrupted", "budget", "rank-missing"};
inline constexpr std::array<std::string_view, 5> kReasonNames = {"no-debug-info", "out-of-scope", "no-unwind-table",
                                                                 "no-file", "unknown-place"};
inline constexpr std::array<std::string_view, 4> kRoleNames = {"", "out-of-scope", "thread", "process"};

// Coz's viewer knows no kinds, and would pool a call with its line. So in the file a call's location has this before
// it.
inline constexpr std::string_view kCallPrefix = "call at ";

inline std::string_view name_of(Mark mark) { return kMarkNames.at(static_cast<std::size_t>(mark)); }
inline std::string_view name_of(Unattributed::Reason reason) {
  return kReasonNames.at(static_cast<std::size_t>(reason));
}

// A name that is not known reads as the last one.
inline Unattributed::Reason reason_named(std::string_view name) {
  return static_cast<Unattributed::Reason>(std::find(kReasonNames.begin(), kReasonNames.end() - 1, name) -
                                           kReasonNames.begin());
}

}  // namespace causal::profile
