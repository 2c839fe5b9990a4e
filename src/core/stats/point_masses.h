#pragma once

#include <vector>

namespace infill {

// When a value of a numeric column counts as a point mass. Raising any of these finds fewer.
struct PointMassRule {
  double least_share = 0;  // of the cells
  double fewest_cells = 2;
  // How many times as common as its neighbours it must be. The ends are exempt: a common value
  // there, such as a count of zero, stands for all that would lie beyond it.
  double times_neighbours = 0;
};

// Both `values` and the result ascend.
std::vector<double> find_point_masses(const std::vector<double>& values, const PointMassRule& rule);

}  // namespace infill
