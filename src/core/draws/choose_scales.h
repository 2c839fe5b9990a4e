#pragma once

#include <vector>

#include "core/draws/formula.h"

namespace infill {

// The regression of a column on `predictors`, the strongest first, with the column and each number
// among them on the scale that predicts best. It has no prior yet.
Formula choose_scales(int column, const std::vector<int>& predictors,
                      const std::vector<Feature>& curves, const ScaledChain& state);

// Indicators of the commonest levels of some factors, which stand in for them during a search.
std::vector<Feature> level_indicators(const std::vector<int>& factors, const ScaledChain& state);

}  // namespace infill
