#include "core/draws/row_weights.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace infill {
namespace {

// Quantiles of the exponential distribution. A look-up is several times as fast as a logarithm.
const double* exponential_quantiles() {
  static const auto quantiles = [] {
    std::array<double, 1U << RowWeights::bits> table{};
    for (std::size_t index = 0; index < table.size(); ++index) {
      table[index] = -std::log((static_cast<double>(index) + 0.5) / table.size());
    }
    return table;
  }();
  return quantiles.data();
}

}  // namespace

RowWeights::RowWeights(const double* given, std::optional<Random> bootstrap)
    : given_(given),
      quantiles_(bootstrap ? exponential_quantiles() : nullptr),
      stream_(bootstrap.value_or(Random(0))) {}

WeightedRows weigh_rows(std::vector<int> rows, const RowWeights& rule) {
  std::vector<double> weights(rows.size());
  std::transform(rows.begin(), rows.end(), weights.begin(), rule);
  return {std::move(rows), std::move(weights), rule};
}

WeightedRows at_most(int count, const WeightedRows& sample, Random& random) {
  if (static_cast<int>(sample.rows.size()) <= count) return sample;
  const double step = static_cast<double>(sample.rows.size()) / count;
  std::vector<int> rows(count);
  for (int index = 0; index < count; ++index) {
    const auto place = static_cast<std::size_t>((index + random.uniform()) * step);
    rows[index] = sample.rows[std::min(place, sample.rows.size() - 1)];
  }
  return weigh_rows(std::move(rows), sample.rule);
}

}  // namespace infill
