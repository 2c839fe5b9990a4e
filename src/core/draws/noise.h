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

// The trees whose leaves pool donors. `means` are the rows' linear predictors, or empty.
Forest grow_donor_trees(const Conditional& conditional, const std::vector<int>& predictors,
                        int count, const ScaledChain& state, const std::vector<int>& rows,
                        const std::vector<double>& means, Random& random);

// Each row's leaf, numbered from left to right so that neighbouring numbers are close relatives.
std::vector<int> find_leaves(const Conditional& conditional, int tree, const ScaledChain& state,
                             const std::vector<int>& rows, const std::vector<double>& means);

// For the cell of `column` in each of `rows`, one of its candidates, in proportion to the
// likelihood that each gives a numeric column under its regression. `candidates` holds a first one
// for every row, then a second one, and so on. If the cell's current value competes with them, the
// step is exact however few they are.
std::vector<double> choose_candidates(const Formula& response, const Regression& model, int column,
                                      const ScaledChain& state, const std::vector<int>& rows,
                                      const std::vector<double>& candidates, bool current_competes,
                                      Random& random);

}  // namespace infill
