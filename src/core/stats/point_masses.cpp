#include "core/stats/point_masses.h"

#include <algorithm>

namespace infill {

std::vector<double> find_point_masses(const std::vector<double>& values,
                                      const PointMassRule& rule) {
  const double least =
      std::max(rule.least_share * static_cast<double>(values.size()), rule.fewest_cells);
  const auto count_of = [&](double value) {
    const auto [first, last] = std::equal_range(values.begin(), values.end(), value);
    return static_cast<double>(last - first);
  };
  std::vector<double> masses;
  for (auto run = values.begin(), end = run; run != values.end(); run = end) {
    end = std::find_if(run, values.end(), [&](double value) { return value > *run; });
    const auto count = static_cast<double>(end - run);
    if (count < least) continue;
    const bool is_end = run == values.begin() || end == values.end();
    const double neighbour = is_end ? 0 : std::max(count_of(run[-1]), count_of(*end));
    if (count >= rule.times_neighbours * neighbour) masses.push_back(*run);
  }
  return masses;
}

}  // namespace infill
