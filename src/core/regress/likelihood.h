#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/regress/model.h"

namespace infill {

// Minimise the weighted log loss plus precision * (coefficient - centre)^2 / 2.
struct Likelihood {
  Design design;
  std::vector<int> labels;  // positions in Regression::classes
  std::vector<double> weights;
  std::vector<double> class_weights;
  std::vector<double> precisions;  // by feature
  std::vector<double> centres;     // by coefficient
  std::vector<double> offsets;     // added to the scores: empty, or outputs() for each row in turn
  // Newton's method stops once a step is this small, in posterior variances for each coefficient.
  double tolerance = 0;
};

// The likelihood of `response` in `rows`, which are those of the design, still without a prior.
// Sets the model's classes, and starts its coefficients afresh if those have changed.
Likelihood start_likelihood(Design design, const Column& response, const std::vector<int>& rows,
                            std::vector<double> weights, Regression& model);

// Moves the coefficients of an ordinal or multinomial model to the mode.
void maximise(const Likelihood& likelihood, Regression& model, Context& context);

}  // namespace infill
