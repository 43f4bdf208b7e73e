// Short trees of the frames in scope, from the stacks of some runs.
#pragma once

#include "analysis/report.h"
#include "analysis/series.h"

namespace causal::analysis {

// From each thread down to where its time goes. It has no gains yet.
Tree tree_of_calls(const Runs& runs);

// From a line up to its callers. Empty unless it is reached in more than one way.
Tree tree_of_callers(const Runs& runs, const std::string& location);

// Gives each row the gain of one of its frames, from these reports by call, by line and by thread. A frame that is
// reached in no other way comes first, and then an earlier report.
void attach_gains(Tree& tree, const std::vector<const Report*>& reports);

}  // namespace causal::analysis
