#pragma once

#include <vector>

namespace infill {

// The non-negative weights that sum to 1 and minimise w' G w. `gram` is G, the `size` by `size`
// cross-products of the learners' errors, so w' G w is the squared error of their stack.
std::vector<double> stacking_weights(const double* gram, int size);

}  // namespace infill
