#pragma once

#include <vector>

#include "core/draws/scaled_chain.h"

namespace infill {

// For each column, as many of the others as its observed cells can carry, the strongest first.
std::vector<std::vector<int>> rank_predictors(const ScaledChain& state);

}  // namespace infill
