#pragma once

#include <vector>

#include "core/mixture/encoding.h"

namespace infill {

// For each feature, the share of the ridge that it should get: 1, or less the nearer it is to being
// a copy of another. The ridge that tames a short table would otherwise blur its copies too.
std::vector<float> copy_discounts(const Rows& rows, int features);

}  // namespace infill
