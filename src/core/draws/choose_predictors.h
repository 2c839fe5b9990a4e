#pragma once

#include <vector>

#include "core/draws/scaled_chain.h"

namespace infill {

// For each column, as many of the others as its observed cells can carry, the strongest first.
std::vector<std::vector<int>> rank_predictors(const ScaledChain& state);

// Filled predictors follow the model that filled them, and would vote for it. These are the
// column's observed rows in which its strongest predictors are observed too, while `least_share`
// remain.
std::vector<int> telling_rows(int column, const std::vector<int>& predictors, double least_share,
                              const ScaledChain& state);

}  // namespace infill
