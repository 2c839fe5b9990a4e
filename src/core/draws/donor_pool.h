#pragma once

#include <algorithm>
#include <vector>

#include "core/base/random.h"
#include "core/tree/bins.h"

namespace infill {

// Observed cells in the order of a key, such that near keys mean like rows. A donor of more weight
// is held more often.
struct DonorPool {
  std::vector<int> first;  // key k holds the donors from first[k] up to first[k + 1]
  std::vector<double> values;
  std::vector<float> residuals;

  int size() const { return static_cast<int>(values.size()); }
  int keys() const { return static_cast<int>(first.size()) - 1; }

  // One of the key's donors. If they are fewer than `wanted`, those of the keys around join them:
  // from at most `caliper` keys away in the same stratum, unless that leaves fewer than `fewest`.
  struct Window {
    int fewest;
    int wanted;
    int caliper;
  };
  int pick(int key, const Window& window, Random& random) const {
    const int stratum = key - key % max_bins;
    int low = first[std::max(key - window.caliper, stratum)];
    int high = first[std::min({key + window.caliper + 1, stratum + max_bins, keys()})];
    const int own = first[key + 1] - first[key];
    const int count =
        std::max({own, std::min(window.wanted, high - low), std::min(window.fewest, size())});
    if (high - low < count) {
      low = 0;
      high = size();
    }
    const int start = first[key] - (count - own + key % 2) / 2;
    return std::clamp(start, low, high - count) + random.below(count);
  }
};

// A leaf that the bootstrap has emptied borrows a donor from the next.
constexpr DonorPool::Window leaf_window{1, 1, 0};

// The arguments have an entry for each donor.
DonorPool make_pool(int key_count, const std::vector<int>& keys, const std::vector<double>& values,
                    const std::vector<float>& residuals);

// About `count` of the donors, and one at least of every key that has any.
DonorPool thin_pool(DonorPool pool, int count);

}  // namespace infill
