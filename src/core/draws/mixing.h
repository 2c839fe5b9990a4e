#pragma once

#include <vector>

#include "core/draws/conditional.h"

// How long chains must run to forget where they started.
namespace infill {

// The sweeps that the parameters need. `predictors` are each column's, the strongest first.
int sweeps_needed(const std::vector<Conditional>& conditionals,
                  const std::vector<std::vector<int>>& predictors, const ScaledChain& state);

// Runs the chain's sweep a few times. Gives for each column the passes that its cells need in each
// of `sweeps`, besides the sweep's own.
std::vector<int> extra_passes_needed(const std::vector<Conditional>& conditionals,
                                     const std::vector<std::vector<int>>& predictors, int sweeps,
                                     ScaledChain& state);

}  // namespace infill
