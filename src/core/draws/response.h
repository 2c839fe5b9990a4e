#pragma once

#include <vector>

#include "core/draws/formula.h"

namespace infill {

// For the cell of `column` in each of `rows`, one of its candidates, in proportion to the
// likelihood that each gives a numeric column under its regression. `candidates` holds a first one
// for every row, then a second one, and so on. If the cell's current value competes with them, the
// step is exact however few they are.
std::vector<double> choose_candidates(const Formula& response, const Regression& model, int column,
                                      const ScaledChain& state, const std::vector<int>& rows,
                                      const std::vector<double>& candidates, bool current_competes,
                                      Random& random);

}  // namespace infill
