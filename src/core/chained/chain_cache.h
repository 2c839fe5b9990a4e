#pragma once

#include <optional>
#include <vector>

#include "core/regress/cross_products.h"
#include "core/stats/chain.h"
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

}  // namespace infill
