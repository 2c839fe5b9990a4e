#pragma once

#include <algorithm>
#include <vector>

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

}  // namespace infill
