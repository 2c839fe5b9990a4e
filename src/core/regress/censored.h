#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/linalg/decompositions.h"

namespace infill {

// Responses that are each known to lie between two limits, which are equal for an exact one.
struct Intervals {
  std::vector<double> lower;
  std::vector<double> upper;
  std::vector<double> weights;
};

struct CensoredFit {
  std::vector<double> coefficients;
  double deviation = 1;
  double log_likelihood = 0;
};

// Linear regression with normal noise, by EM. The first column of `design` is the intercept, and
// the others have variance 1: each is shrunk as if by one more row.
CensoredFit fit_censored(const DenseMatrix& design, const Intervals& response, Context& context);

}  // namespace infill
