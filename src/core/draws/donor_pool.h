#pragma once

#include <algorithm>
#include <vector>

#include "core/base/random.h"

namespace infill {

// Observed cells in the order of a key, such that near keys mean like rows. A donor of more weight
// is held more often.
struct DonorPool {
  std::vector<int> first;  // key k holds the donors from first[k] up to first[k + 1]
  std::vector<double> values;
  std::vector<float> residuals;

  int size() const { return static_cast<int>(values.size()); }
  int keys() const { return static_cast<int>(first.size()) - 1; }

  // One of the key's donors, joined by those of the keys around if they are fewer than `fewest`.
  int pick(int key, int fewest, Random& random) const {
    const int own = first[key + 1] - first[key];
    const int count = std::max(own, std::min(fewest, size()));
    const int start = first[key] - (count - own + key % 2) / 2;
    return std::clamp(start, 0, size() - count) + random.below(count);
  }
};

// The arguments have an entry for each donor.
DonorPool make_pool(int key_count, const std::vector<int>& keys, const std::vector<double>& values,
                    const std::vector<float>& residuals);

// About `count` of the donors, and one at least of every key that has any.
DonorPool thin_pool(DonorPool pool, int count);

}  // namespace infill
