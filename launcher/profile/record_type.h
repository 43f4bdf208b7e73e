// Tells what a line of a profile is.
#pragma once

#include <string_view>

#include "profile/syntax.h"

namespace causal::profile {

enum class RecordType { kUnknown, kIncomplete, kStartup, kExperiment, kThroughput, kLatency, kSamples, kRuntime, kEnd };

RecordType classify(const ParsedRecord& record);

// Of a known type, and with the fields that it needs.
bool is_whole(RecordType type);

// What a run leaves that is killed during its first write.
bool is_torn_startup(std::string_view line);

}  // namespace causal::profile
