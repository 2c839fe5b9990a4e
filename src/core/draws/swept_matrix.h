#pragma once

#include <vector>

#include "core/regress/algebra.h"

namespace infill {

// Cross-products under the sweep operator (Goodnight, 1979), for trying many regressions on the
// same rows. Among features that are not swept, it holds the products of what the swept ones leave.
// Between a swept feature and another, it holds the coefficient of the first on the second.
class SweptMatrix {
 public:
  // The first `swept` features start swept. All are dense, and should have a variance near 1.
  SweptMatrix(const Design& design, int swept, Context& context);

  double at(int first, int second) const { return cells_[first * size_ + second]; }
  // Sweeps a feature in, or out again.
  void toggle(int feature);

  // The residual squares of `response` if `entering` took the place of `leaving`.
  double after_swap(int response, int leaving, int entering) const;
  // The coefficients that give what the swept features leave of `feature`.
  std::vector<double> residual_of(int feature) const;

 private:
  int size_;
  std::vector<double> cells_;
  std::vector<bool> swept_;
};

}  // namespace infill
