#pragma once

#include <vector>

#include "core/draws/conditional.h"

// Draws around a fitted regression, from normal noise or from donors.
namespace infill {

// The linear predictors of a numeric column's rows; empty for a categorical one.
std::vector<double> predict_means(const Conditional& conditional, const ColumnModel& parameters,
                                  const ScaledChain& state, const std::vector<int>& rows);

// Donors are keyed by their leaf in one of the trees, or else by their stratum and the bin of their
// linear predictor.
int count_keys(const Conditional& conditional, int tree);
DonorPool gather_donors(const Conditional& conditional, int tree, const ScaledChain& state,
                        const std::vector<int>& rows, const std::vector<double>& means);

// A draw for each row, `repeats` times over, without regard to the conditional's response.
std::vector<double> propose_values(const Conditional& conditional, const ColumnModel& parameters,
                                   const ScaledChain& state, const std::vector<int>& rows,
                                   int repeats, Random& random);

}  // namespace infill
