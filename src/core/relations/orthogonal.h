#pragma once

#include <cmath>
#include <numeric>
#include <vector>

#include "core/linalg/cholesky.h"

namespace infill {

// Gram-Schmidt on centred columns. Unlike cross-products, it tells an exact relation from one that
// leaves a millionth of a column's spread.
class OrthogonalColumns {
 public:
  // What the earlier columns leave of a new one.
  struct Rest {
    std::vector<double> values;
    std::vector<double> loadings;  // on the basis
    double length = 0;
    double whole_length = 0;  // of the centred column

    bool vanishes() const { return length <= 1e-9 * whole_length; }
    // Small enough that to ignore it loses a hundredth of the variance of a column of that length.
    bool is_small_beside(double other_length) const { return length <= 0.1 * other_length; }
  };

  Rest rest_of(std::vector<double> values) const {
    const auto count = static_cast<int>(values.size());
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
    for (double& value : values) value -= mean;
    Rest rest{std::move(values), {}};
    double* own = rest.values.data();
    rest.whole_length = std::sqrt(inner_product(own, own, count));
    for (const Rest& earlier : basis) {
      rest.loadings.push_back(inner_product(own, earlier.values.data(), count));
      add_scaled(earlier.values.data(), -rest.loadings.back(), count, own);
    }
    rest.length = std::sqrt(inner_product(own, own, count));
    return rest;
  }

  // `rest` must not vanish.
  void add(Rest rest) {
    for (double& value : rest.values) value /= rest.length;
    basis.push_back(std::move(rest));
  }

  // The slopes on the added columns that give all but the rest. Those that do not matter are 0.
  std::vector<double> slopes(const Rest& rest) const {
    std::vector<double> slopes = rest.loadings;
    for (auto place = static_cast<int>(slopes.size()) - 1; place >= 0; --place) {
      const Rest& own = basis[place];
      slopes[place] /= own.length;
      add_scaled(own.loadings.data(), -slopes[place], place, slopes.data());
      if (std::abs(slopes[place]) * own.whole_length < 1e-8 * rest.whole_length) slopes[place] = 0;
    }
    return slopes;
  }

  std::vector<Rest> basis;
};

}  // namespace infill
