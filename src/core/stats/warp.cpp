#include "core/stats/warp.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>

#include "core/base/indices.h"

namespace infill {
namespace {

// Sets the shift and scale that standardise the warped values, and returns the mean log
// likelihood of the values if the warped ones are Gaussian.
double standardise(Warp& warp, const std::vector<double>& values) {
  double total = 0;
  double squares = 0;
  double log_slopes = 0;
  for (const double value : values) {
    const double offset = (value - warp.centre) / warp.spread;
    const double root = std::sqrt(1 + offset * offset);
    const double feature = std::copysign(std::log(std::abs(offset) + root), offset);
    total += feature;
    squares += feature * feature;
    log_slopes -= std::log(warp.spread * root);
  }
  const auto count = static_cast<double>(values.size());
  warp.shift = total / count;
  warp.scale = std::sqrt(std::max(squares / count - warp.shift * warp.shift, 1e-24));
  return log_slopes / count - std::log(warp.scale);
}

double variance(const double* first, const double* last) {
  const auto count = static_cast<double>(last - first);
  const double mean = std::accumulate(first, last, 0.0) / count;
  double squares = 0;
  for (; first != last; ++first) squares += (*first - mean) * (*first - mean);
  return squares / count;
}

// Whether the outer fiftieths of the values make the standard deviation ten times that of the
// rest. On such a column's own scale, any ridge would drown the rest. Reorders the values.
bool has_wild_values(std::vector<double>& values) {
  constexpr std::size_t fewest_values = 12;
  if (values.size() < fewest_values) return false;
  double* first = values.data();
  double* last = first + values.size();
  const std::size_t outer = 1 + values.size() / 50;
  std::nth_element(first, first + outer, last);
  std::nth_element(first + outer, last - outer, last);
  return variance(first, last) > 100 * variance(first + outer, last - outer);
}

// The most likely curve on a small grid.
Warp choose_curve(const std::vector<double>& quantiles, double least_gain) {
  // The typical distance from the median. Ties are left out, or a point mass would make it 0.
  const double median = quantiles[quantiles.size() / 2];
  std::vector<double> distances;
  for (const double value : quantiles) {
    if (value != median) distances.push_back(std::abs(value - median));
  }
  if (distances.size() < 3) return {};
  const double typical = median_of(distances);

  Warp best;
  Warp straight{median, 1e4 * typical};
  double best_likelihood = standardise(straight, quantiles) + least_gain;
  for (const double centre : {quantiles.front(), median, quantiles.back()}) {
    for (const double multiple : {0.7, 1.5, 3.0, 8.0}) {
      Warp warp{centre, multiple * typical};
      const double likelihood = standardise(warp, quantiles);
      if (likelihood <= best_likelihood) continue;
      best = warp;
      best_likelihood = likelihood;
    }
  }
  return best;
}

}  // namespace

double Warp::forward(double value) const {
  return spread == 0 ? value : (std::asinh((value - centre) / spread) - shift) / scale;
}

Warp choose_warp(std::vector<double> values, double least_gain) {
  constexpr std::size_t quantile_count = 64;
  const bool wild = has_wild_values(values);
  if (!wild && !std::isfinite(least_gain)) return {};
  std::sort(values.begin(), values.end());
  std::vector<double> quantiles = evenly_spaced(values, quantile_count);
  if (wild) {
    quantiles.front() = values.front();
    quantiles.back() = values.back();
  }
  return choose_curve(quantiles, wild ? 0 : least_gain);
}

}  // namespace infill
