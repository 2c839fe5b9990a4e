#pragma once

#include <vector>

#include "core/draws/conditional.h"

// The trees whose leaves pool donors. `means` are the rows' linear predictors, or empty.
namespace infill {

Forest grow_donor_trees(const Conditional& conditional, const std::vector<int>& predictors,
                        int count, const ScaledChain& state, const std::vector<int>& rows,
                        const std::vector<double>& means, Random& random);

// Each row's leaf, numbered from left to right so that neighbouring numbers are close relatives.
std::vector<int> find_leaves(const Conditional& conditional, int tree, const ScaledChain& state,
                             const std::vector<int>& rows, const std::vector<double>& means);

}  // namespace infill
