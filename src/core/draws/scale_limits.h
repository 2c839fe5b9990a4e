#pragma once

#include <utility>
#include <vector>

#include "core/stats/scale.h"

// Where the values of a column end, on one of its scales.
namespace infill {

// Of ascending values, less the wild ones. Those are few distinct values far from all others,
// though each may fill many cells.
std::pair<double, double> tame_range(const std::vector<double>& values);

// Sets the scale's limits and fences from ascending values, which must include the outermost ones.
void set_limits(Scale& scale, const std::vector<double>& values);

}  // namespace infill
