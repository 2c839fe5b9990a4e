#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/base/random.h"
#include "core/regress/model.h"

namespace infill {

struct CategoricalOptions {
  // The prior deviation of the log odds ratio of a level, or of one deviation of a number. It
  // keeps the fit finite under separation, and widens for a term whose effects outgrow it.
  double prior_deviation = 1;
  // Draw the coefficients from their approximate posterior, and not its mode.
  bool draw = true;
  // Newton's method stops once a step is this small, in posterior variances for each coefficient.
  double tolerance = 0.05;
  // Columns that decide the response, or that it decides. Nothing should shrink their effects.
  std::vector<int> exact;
  // Whether one of them decides it.
  bool decided = false;
};

// Fits `model`, whose family and layout are set, to a column over some rows. Coefficients that it
// holds from an earlier fit are the start.
//
// A draw is the mode after giving each row an exponential weight and moving the prior's centre at
// random: a weighted Bayesian bootstrap. A normal approximation would be cheaper, but the
// posterior of a rare class is so one-sided that normal draws impute that class far too often.
void fit_categorical(const Table& table, int column, std::vector<int> rows,
                     const CategoricalOptions& options, Regression& model, Random& random,
                     Context& context);

}  // namespace infill
