#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/chained/equation.h"
#include "core/regress/algebra.h"
#include "core/regress/model.h"
#include "core/tree/chain_bins.h"

namespace infill {

// What the equations of one chain share, each part kept up to date with the chain's fills.
class ChainCache {
 public:
  // `binned` is the data in bins, if any equation grows trees.
  ChainCache(const Table& data, const BinnedTable* binned);

  // Call before each visit.
  void update(const Chain& chain);

  bool has_gaps(int column) const { return has_gaps_[column]; }
  const Term& term(int column) const { return terms_[column]; }
  Layout layout(const std::vector<int>& columns) const;

  // X'X over `rows`, in which the columns of the layout have no gap.
  SymmetricMatrix cross_products(const Chain& chain, const Layout& layout,
                                 const std::vector<int>& rows, Context& context);

  const BinnedTable& bins(const Chain& chain, Context& context);

 private:
  std::vector<int> revisions_;
  std::vector<Term> terms_;
  std::vector<bool> has_gaps_;
  bool has_derived_column_ = false;  // one with fills and no observed cell to set its scale by
  std::optional<RunningProducts> products_;
  std::optional<ChainBins> bins_;
};

// The data in bins whose edges come from the fitting rows alone.
BinnedTable bin_by_fitting_rows(const Table& data, const ChainRows& chain_rows, Context& context);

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
