// The forms in which an analysis is shown or exported.
#pragma once

#include <optional>
#include <string>

#include "tools/heap/analysis.h"

namespace causal::heap {

std::string to_json(const Analysis& analysis, std::size_t main_process, const std::optional<Difference>& difference);

std::string overview_text(const Analysis& analysis, std::size_t process);
std::string snapshot_text(const Analysis& analysis, const Moment& moment);
std::string difference_text(const Analysis& analysis, const Difference& difference);

// One line for each stack with live bytes, outermost frame first, as flame graph tools read.
std::string to_folded(const Analysis& analysis, const Moment& moment);
bool starts_as_folded(std::string_view text);

// A profile.proto message, not yet gzipped.
std::string to_pprof(const Analysis& analysis, const Moment& moment);
bool starts_as_pprof(std::string_view bytes);

}  // namespace causal::heap
