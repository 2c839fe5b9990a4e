#pragma once

#include <vector>

#include "core/base/random.h"
#include "core/regress/algebra.h"

namespace infill {

struct LinearOptions {
  // Added to the diagonal of X'X: `ridge` as a share of it, `penalty` as it is. Even a tiny ridge
  // makes copies of a predictor share their coefficient.
  double ridge = 0;
  double penalty = 0;
  // Leaves out a feature of which the others explain all but this share.
  double tolerance = 0;
  // Score the levels of a factor by their best linear predictability, and not 0, 1, 2...
  bool quantify = true;
};

// Least squares of one term of a layout on all the others, from their cross-products.
// Coefficients go by the features of the layout; those of the response are zero.
class LinearFit {
 public:
  LinearFit(SymmetricMatrix products, const Layout& layout, int response_term,
            const LinearOptions& options, Context& context);

  const std::vector<double>& estimate() const { return estimate_; }
  double deviation() const;

  // From the posterior under a flat prior: first the deviation, then the coefficients given it.
  double draw_deviation(Random& random) const;
  std::vector<double> draw_coefficients(double deviation, Random& random) const;

 private:
  std::vector<double> level_scores(const SymmetricMatrix& products, int first, int levels,
                                   Context& context) const;
  std::vector<double> response_products(const SymmetricMatrix& products, int first,
                                        const std::vector<double>& scores) const;

  int width_;
  Cholesky factor_;
  std::vector<bool> identified_;  // by position in the factor: not a copy of earlier features
  std::vector<double> estimate_;
  double residual_squares_ = 0;
  double degrees_ = 1;
};

// (X'X + I)^-1 B. X has `rows` rows and `width` columns, and B has `width` rows. Both go by column.
std::vector<double> solve_ridge(const double* x, int rows, int width, std::vector<double> right,
                                Context& context);

}  // namespace infill
