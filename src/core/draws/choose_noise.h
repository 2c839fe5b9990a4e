#pragma once

#include <vector>

#include "core/draws/held_out.h"

namespace infill {

// The conditional that serves until held-out cells have spoken. `model` is the formula's mode.
Conditional default_conditional(Formula formula, const Regression& model, const ScaledChain& state);

// Donors from leaves alone, for a factor with too many levels for a regression.
Conditional donor_conditional(const Formula& formula, const Surroundings& around, Random& random);

// The best of `usual` and its rivals on held-out cells. `response`, unless null, is the formula of
// a column that depends on this one through a curve or a product.
Conditional choose_noise(const Conditional& usual, const Formula* response,
                         const Surroundings& around, Random& random);

}  // namespace infill
