#pragma once

#include <utility>
#include <vector>

#include "core/stats/chain.h"
#include "core/tree/bins.h"

namespace infill {

// A chain's table in bins, shared by the chain's tree imputers. Only new fills are binned again.
class ChainBins {
 public:
  // `binned` holds the chain's data.
  explicit ChainBins(BinnedTable binned)
      : binned_(std::move(binned)), revisions_(binned_.width()) {}

  const BinnedTable& current(const Chain& chain) {
    for (int column = 0; column < binned_.width(); ++column) {
      if (std::exchange(revisions_[column], chain.revision(column)) == chain.revision(column)) {
        continue;
      }
      for (const int row : chain.rows(column).fill) {
        binned_.set(row, column, chain.table().at(row, column));
      }
    }
    return binned_;
  }

 private:
  BinnedTable binned_;
  std::vector<int> revisions_;
};

}  // namespace infill
