#include "core/stats/point_masses.h"

#include <algorithm>

namespace infill {

std::vector<double> find_point_masses(const std::vector<double>& values,
                                      const PointMassRule& rule) {
  std::vector<double> distinct;
  std::vector<double> counts;
  for (const double value : values) {
    if (distinct.empty() || value > distinct.back()) {
      distinct.push_back(value);
      counts.push_back(0);
    }
    ++counts.back();
  }
  const double least =
      std::max(rule.least_share * static_cast<double>(values.size()), rule.fewest_cells);
  std::vector<double> masses;
  for (std::size_t index = 0; index < distinct.size(); ++index) {
    const bool is_end = index == 0 || index + 1 == distinct.size();
    const double neighbour = is_end ? 0 : std::max(counts[index - 1], counts[index + 1]);
    if (counts[index] >= std::max(least, rule.times_neighbours * neighbour)) {
      masses.push_back(distinct[index]);
    }
  }
  return masses;
}

}  // namespace infill
