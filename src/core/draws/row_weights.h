#pragma once

#include <optional>
#include <vector>

#include "core/base/random.h"

namespace infill {

// The caller's weight of any row, times an exponential one under the Bayesian bootstrap (Rubin,
// 1981). Nothing is stored by row.
class RowWeights {
 public:
  RowWeights() = default;
  RowWeights(const double* given, std::optional<Random> bootstrap);

  double operator()(int row) const {
    const double drawn = quantiles_ != nullptr ? quantiles_[stream_.bits_at(row) >> (64 - bits)] : 1;
    return given_ != nullptr ? drawn * given_[row] : drawn;
  }

  static constexpr unsigned bits = 12;

 private:
  const double* given_ = nullptr;
  const double* quantiles_ = nullptr;
  Random stream_{0};
};

// Rows to learn from, each with its weight by the rule.
struct WeightedRows {
  std::vector<int> rows;
  std::vector<double> weights;
  RowWeights rule;
};

WeightedRows weigh_rows(std::vector<int> rows, const RowWeights& rule);

// At most `count` of the rows: one at random from each of as many stretches.
WeightedRows at_most(int count, const WeightedRows& sample, Random& random);

}  // namespace infill
