// Programs whose own lines are not machine code, and so cannot be targets.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "profile/records.h"

namespace causal::diagnosis {

// By the path of the binary that ran. It is empty for code in no file.
using TimeByBinary = std::map<std::string, profile::Nanoseconds>;

// A note if much of the time went to an interpreter, or to the code that it made.
std::optional<profile::Note> interpreted_code(const TimeByBinary& times);

}  // namespace causal::diagnosis
