#pragma once

#include <vector>

#include "core/base/random.h"

namespace infill {

// Observed cells in the order of a key, such that near keys mean like rows.
struct DonorPool {
  std::vector<int> first;  // key k holds the donors from first[k] up to first[k + 1]
  std::vector<double> values;
  std::vector<float> residuals;
  std::vector<double> weight_before;  // and the total weight last

  int size() const { return static_cast<int>(values.size()); }
  int keys() const { return static_cast<int>(first.size()) - 1; }

  // One of the key's donors by weight, joined by their neighbours if they are fewer than `fewest`.
  int pick(int key, int fewest, Random& random) const;
};

// The arguments have an entry for each donor.
DonorPool make_pool(int key_count, const std::vector<int>& keys, const std::vector<double>& values,
                    const std::vector<float>& residuals, const std::vector<double>& weights);

// About `count` of the donors, and one at least of every key that has any.
DonorPool thin_pool(DonorPool pool, int count);

}  // namespace infill
