#include "core/stats/bootstrap.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace infill {

std::vector<double> bootstrap_weights(const Table& table, const std::vector<int>& rows,
                                      Random& random, double inflation) {
  const Random by_cluster(table.clusters != nullptr ? random.bits() : 0);
  std::vector<double> weights;
  weights.reserve(rows.size());
  for (const int row : rows) {
    const double drawn =
        -std::log(table.clusters != nullptr ? by_cluster.stream(table.clusters[row]).uniform()
                                            : random.uniform());
    weights.push_back(table.weight(row) * drawn * (1 + inflation * (drawn / 2 - 1)));
  }
  return weights;
}

std::vector<double> bootstrap_counts(int count, Random& random) {
  std::vector<double> counts(count);
  for (int draw = 0; draw < count; ++draw) ++counts[random.below(count)];
  return counts;
}

WeightedRows at_most(int count, const WeightedRows& sample, Random& random) {
  if (static_cast<int>(sample.rows.size()) <= count) return sample;
  const double step = static_cast<double>(sample.rows.size()) / count;
  WeightedRows fewer;
  for (int index = 0; index < count; ++index) {
    const auto place = std::min(static_cast<std::size_t>((index + random.uniform()) * step),
                                sample.rows.size() - 1);
    fewer.rows.push_back(sample.rows[place]);
    fewer.weights.push_back(sample.weights[place]);
  }
  return fewer;
}

std::vector<int> resample_rows(int count, const WeightedRows& sample, Random& random) {
  const double total = std::accumulate(sample.weights.begin(), sample.weights.end(), 0.0);
  // Each row marks where its copies end, and a running sum of the marks names the row of each
  // place.
  std::vector<int> places(count + 1);
  const double copies_per_weight = total > 0 ? count / total : 0;
  double reached = random.uniform();
  for (std::size_t index = 0; index + 1 < sample.rows.size(); ++index) {
    reached += sample.weights[index] * copies_per_weight;
    ++places[std::min(static_cast<int>(reached), count)];
  }
  places.pop_back();
  int index = 0;
  for (int& place : places) place = sample.rows[index += place];
  return places;
}

}  // namespace infill
