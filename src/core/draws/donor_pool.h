#pragma once

#include <algorithm>
#include <vector>

#include "core/base/random.h"
#include "core/draws/basis.h"
#include "core/tree/bins.h"

namespace infill {

// Equal bins over the donors' linear predictors. The outer ones take all that lies beyond.
struct MeanBins {
  double lowest = 0;
  double per_unit = 0;
  double highest = 0;

  static MeanBins spanning(const std::vector<double>& means) {
    const auto [low, high] = std::minmax_element(means.begin(), means.end());
    return {*low, *high > *low ? max_bins / (*high - *low) : 0, *high};
  }

  Bin operator()(double mean) const {
    return static_cast<Bin>(std::max(0.0, std::min((mean - lowest) * per_unit, max_bins - 1.0)));
  }
};

constexpr std::size_t most_strata_atoms = 2;

// A row's stratum has a bit for each atom, which is set if the atom is positive.
inline std::vector<int> find_strata(const std::vector<Atom>& atoms, const ScaledChain& state,
                                    const std::vector<int>& rows) {
  std::vector<int> strata(rows.size());
  for (const Atom& atom : atoms) {
    const float* values = state.values(atom.column, atom.scale);
    for (std::size_t index = 0; index < rows.size(); ++index) {
      strata[index] = 2 * strata[index] + static_cast<int>(atom(values[rows[index]]) > 0);
    }
  }
  return strata;
}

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
