// The forms in which an analysis is shown or exported.
#pragma once

#include <optional>
#include <string>

#include "base/exports/request.h"
#include "tools/heap/analysis.h"

namespace causal::heap {

std::string to_json(const Analysis& analysis, std::size_t main_process, const std::optional<Difference>& difference);

// It fits a screen, unless `most_rows` lengthens its tables.
std::string overview_text(const Analysis& analysis, std::size_t process, std::optional<std::size_t> most_rows = {});
std::string snapshot_text(const Analysis& analysis, const Moment& moment);
std::string difference_text(const Analysis& analysis, const Difference& difference);

// Folded stacks have the live bytes alone. Throws Error.
void export_moment(const Analysis& analysis, const Moment& moment, const exports::Request& request);

}  // namespace causal::heap
