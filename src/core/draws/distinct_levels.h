#pragma once

#include <vector>

#include "core/draws/formula.h"

namespace infill {

// The levels of a factor share one prior, which would shrink away a level that differs from all the
// others. So this gives each such level a term of its own. The formula needs no prior yet.
void free_distinct_levels(Formula& formula, const ScaledChain& state, const std::vector<int>& rows);

}  // namespace infill
