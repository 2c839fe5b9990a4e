#pragma once

#include <vector>

#include "core/draws/formula.h"

namespace infill {

// Learns a formula's prior from some rows by empirical Bayes, and gives the mode under it. Each
// term gets its own variance, so strong effects go free while the levels of a factor that matters
// little are drawn together.
Regression learn_prior(Formula& formula, const ScaledChain& state, const std::vector<int>& rows);

}  // namespace infill
