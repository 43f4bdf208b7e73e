#pragma once

#include "symbols/scope.h"
#include "tools/heap/recording.h"

namespace causal::heap {

// Decides anew which frames are the user's. Exclusions alone narrow the scope of the recording; other patterns replace
// it.
void rescope(Recording& recording, const symbols::Scope& scope);

}  // namespace causal::heap
