#pragma once

#include <vector>

#include "core/draws/formula.h"

namespace infill {

// The likelihood of a numeric column as a function of one of its predictors, row by row.
class ResponseLikelihood {
 public:
  // The arguments must outlive this.
  ResponseLikelihood(const Formula& response, const Regression& model, int column,
                     const ScaledChain& state, const std::vector<int>& rows);

  // The likelihoods of `count` candidates for the predictor's cell in rows[index].
  const std::vector<double>& weigh(int index, const double* candidates, int count);

 private:
  struct Part {
    Feature feature;
    double coefficient;
  };

  double contribution(int row, double value) const;

  const ScaledChain& state_;
  const std::vector<int>& rows_;
  int column_;
  std::vector<Part> parts_;          // the features that read the column
  unsigned scales_ = 0;              // a bit for each scale on which they do
  const double* effects_ = nullptr;  // of its levels, if it is a factor
  std::vector<double> residuals_;    // of the rows, with the column's contribution left out
  double deviation_;
  std::vector<double> weights_;
};

}  // namespace infill
