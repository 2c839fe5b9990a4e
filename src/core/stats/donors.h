#pragma once

#include <unordered_map>
#include <vector>

#include "core/stats/bootstrap.h"

namespace infill {

// Observed values, sorted by what a model predicts for their rows.
struct SortedDonors {
  // Scores are held in single precision as distances from a typical one. That sorts quickly, and
  // rows with the same predictors tie whatever the order of their sums was.
  double origin = 0;
  std::vector<float> scores;
  std::vector<double> values;
};

// `scores` and `values` go by table row. There must be at least one row.
SortedDonors sort_donors(const std::vector<int>& rows, const double* scores, const double* values);

// Predictive mean matching: gives each cell the value of one of its nearest donors.
class DonorMatcher {
 public:
  DonorMatcher(const SortedDonors& donors, int nearest);

  double match(double score, Random& random);

 private:
  int break_tie(int donor, Random& random);

  const SortedDonors& donors_;
  int nearest_;
  std::unordered_map<int, PolyaUrn> urns_;  // by the first donor of a tie
};

}  // namespace infill
