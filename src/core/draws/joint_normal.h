#pragma once

#include <vector>

#include "core/draws/formula.h"

namespace infill {

// A multivariate normal over some columns' scales and indicators of their levels. Chains start from
// it, since it draws all the gaps of a row at once: visited in turn, two columns that copy each
// other would only pass their starting values back and forth.
struct JointNormal {
  Basis basis;  // a column's features are adjacent
  std::vector<double> means;
  std::vector<double> precision;  // row after row
};

// Groups of related columns, not yet fitted. `scales` has one for each column, and `neighbours` its
// predictors, the strongest first.
std::vector<JointNormal> lay_out_normals(const std::vector<int>& scales,
                                         const std::vector<std::vector<int>>& neighbours,
                                         const ScaledChain& state);

// Fits to the chain's filled table, and gives the log determinant of the covariance.
double fit_normal(JointNormal& normal, const ScaledChain& state);

// Fills the gaps of its columns from the observed cells alone. Gives the largest share of a
// column's gaps that other gaps of their rows all but decide.
double draw_from_normal(const JointNormal& normal, ScaledChain& state, Random& random);

void borrow_from_donors(const JointNormal& normal, const std::vector<int>& donors, ScaledChain& state, Random& random);

// The same, with each number at its mean.
void guess_from_normal(const JointNormal& normal, ScaledChain& state, Random& random);

}  // namespace infill
