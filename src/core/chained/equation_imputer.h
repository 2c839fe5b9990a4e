#pragma once

#include <memory>
#include <vector>

#include "core/chained/chain_cache.h"
#include "core/chained/equation.h"
#include "core/regress/model.h"

namespace infill {

// Runs one equation on one chain. A row that lacks a predictor neither fits nor gets a value.
class EquationImputer {
 public:
  EquationImputer(const Equation& equation, std::shared_ptr<ChainCache> cache, Context& context);

  void operator()(Chain& chain, int column, Random& random);

  // The regression on the chain as it stands: for random draws, or the estimate for best guesses.
  const Regression& fit(const Chain& chain, bool draws, Random& random);

 private:
  // Which of the equation's predictors have gaps.
  std::vector<int> gapped_predictors() const;
  std::vector<int> fitting_rows(const Chain& chain) const;
  std::vector<int> paired_rows(const Chain& chain, const std::vector<int>& rows) const;
  std::vector<double> draw(const Chain& chain, const std::vector<int>& fit,
                           const std::vector<int>& fill, Random& random);
  std::vector<double> draw_from_leaves(const Chain& chain, const std::vector<int>& fit,
                                       const std::vector<int>& fill, Random& random);
  void fit_regression(const Chain& chain, const std::vector<int>& rows, EquationMethod method,
                      Random& random);
  void fit_linear(const Chain& chain, const std::vector<int>& rows, EquationMethod method,
                  Random& random);

  const Equation& equation_;
  std::shared_ptr<ChainCache> cache_;
  Context& context_;
  Regression model_;  // the start of the next fit
};

}  // namespace infill
