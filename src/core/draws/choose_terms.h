#pragma once

#include <vector>

#include "core/draws/formula.h"

namespace infill {

struct CurvedTerm {
  Feature feature;
  double gain;  // the share of the residual variance that it explained when it entered
};

// The squares, products, hinges and indicators that explain, beyond chance, what a fitted formula
// leaves of its column. `predictors` are the formula's columns, the strongest first.
std::vector<CurvedTerm> choose_terms(const Formula& formula, const Regression& model,
                                     const std::vector<int>& predictors, const ScaledChain& state);

}  // namespace infill
