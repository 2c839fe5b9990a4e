#pragma once

#include <cstdint>
#include <vector>

#include "core/draws/basis.h"
#include "core/regress/model.h"
#include "core/stats/bootstrap.h"

// A Bayesian regression of one column, and draws of its coefficients.
namespace infill {

struct Formula {
  std::int32_t column = 0;
  std::int32_t scale = 0;  // of a numeric column
  Family family = Family::linear;
  Basis basis;
  // For each term of the basis's layout: the variance of its coefficients, which are normal.
  std::vector<double> prior_variances;
  double noise_variance = 1;  // of a linear regression
  double degrees = 1;         // the effective number of coefficients
};

enum class Uncertainty {
  none,       // the mode
  bootstrap,  // the mode under the rows' random weights and a random centre of the prior
  normal      // the exact posterior of a linear regression with normal noise
};

// With the chain's bootstrap weights, or else with the caller's alone.
WeightedRows weigh_rows(std::vector<int> rows, const ScaledChain& state,
                        Uncertainty uncertainty = Uncertainty::none);

// A categorical model starts from the coefficients that `model` holds.
void fit_formula(const Formula& formula, const ScaledChain& state, const WeightedRows& sample,
                 Uncertainty uncertainty, Regression& model, Random& random);
void fit_mode(const Formula& formula, const ScaledChain& state, const std::vector<int>& rows,
              Regression& model);

// The linear predictors of the rows, with their offsets: model.outputs() for each in turn.
std::vector<double> predict_scores(const Formula& formula, const Regression& model,
                                   const ScaledChain& state, const std::vector<int>& rows);

// Of a linear regression, on the column's scale.
std::vector<double> predict_residuals(const Formula& formula, const Regression& model,
                                      const ScaledChain& state, const std::vector<int>& rows);

// The probability of each of the model's classes, for each row in turn.
std::vector<double> predict_probabilities(const Formula& formula, const Regression& model,
                                          const ScaledChain& state, const std::vector<int>& rows);

}  // namespace infill
