// What the laboratory knows that may explain a missing or doubtful answer.
#pragma once

#include "diagnosis/symptoms.h"
#include "experiments/laboratory.h"

namespace causal::experiments {

// `facts.elapsed` must be up to date.
void read_facts(Laboratory& lab, diagnosis::Facts& facts);

}  // namespace causal::experiments
