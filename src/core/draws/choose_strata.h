#pragma once

#include <vector>

#include "core/draws/formula.h"

namespace infill {

// Donors with like means need not have a like spread. These atoms, at most two, part the rows by
// the sign of each where the residuals of `model` differ in size.
std::vector<Atom> choose_strata(const Formula& formula, const Regression& model,
                                const ScaledChain& state);

}  // namespace infill
