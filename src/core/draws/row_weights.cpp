#include "core/draws/row_weights.h"

#include <algorithm>
#include <numeric>

namespace infill {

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
