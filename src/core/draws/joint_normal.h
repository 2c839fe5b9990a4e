#pragma once

#include <algorithm>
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

// The levels of a factor that have an indicator. Rarer ones share the place of the commonest.
inline std::size_t indicator_count(const Profile& profile) {
  constexpr std::size_t most_indicators = 40;
  return std::min(profile.levels.size() - 1, most_indicators);
}

// Groups of related columns, not yet fitted. `scales` has one for each column, and `neighbours` its
// predictors, the strongest first.
std::vector<JointNormal> lay_out_normals(const std::vector<int>& scales,
                                         const std::vector<std::vector<int>>& neighbours,
                                         const ScaledChain& state);

// Fits to the chain's filled table, and gives the log determinant of the covariance.
double fit_normal(JointNormal& normal, const ScaledChain& state);

enum class RowFill {
  guess,  // each number at its mean
  draw,
  // Only rows in which one gap all but decides another, as in a total and its parts. Drawn one at a
  // time, those would stay where they started.
  draw_tied
};

// Fills all the gaps that a row has among the columns of a normal at once, from its observed cells.
// Gives the largest share of a column's gaps that are so tied.
double fill_from_normal(const JointNormal& normal, RowFill kind, ScaledChain& state,
                        Random& random);

}  // namespace infill
