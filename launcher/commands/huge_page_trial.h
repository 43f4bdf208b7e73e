// --try-huge-pages: measures a command without transparent huge pages, and with them.
#pragma once

#include <optional>

#include "base/cli/command.h"
#include "tools/bench/results.h"

namespace causal::commands {

// Throws Error if this machine has them turned off.
bench::Results try_huge_pages(const cli::Words& program, std::optional<std::int64_t> runs);

}  // namespace causal::commands
