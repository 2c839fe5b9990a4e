#pragma once

#include <algorithm>
#include <vector>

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

}  // namespace infill
