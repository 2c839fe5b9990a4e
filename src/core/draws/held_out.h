#pragma once

#include <vector>

#include "core/draws/conditional.h"

namespace infill {

// What a column's conditional may draw on.
struct Surroundings {
  const std::vector<int>& predictors;  // the strongest first
  const ScaledChain& state;
  const RowSpace* space;  // null if the table is too wide for neighbours
};

// For each rival for one column, its loss on each of the same held-out cells. The loss is a proper
// score, estimated from draws: the continuous ranked probability score of a number on its scale,
// and half the Brier score of a category.
// The rivals have no trees yet. Those that can share a fit, or trees, should be adjacent.
std::vector<std::vector<double>> held_out_losses(std::vector<Conditional> rivals,
                                                 const Surroundings& around, Random& random);

}  // namespace infill
