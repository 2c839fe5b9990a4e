#pragma once

#include <vector>

#include "core/draws/choose_terms.h"

namespace infill {

// For each column: a numeric one that depends on it through `curves`, and through whose regression
// it should be drawn, or -1.
std::vector<int> choose_responses(const std::vector<std::vector<CurvedTerm>>& curves,
                                  const ScaledChain& state);

}  // namespace infill
