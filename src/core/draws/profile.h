#pragma once

#include <vector>

#include "core/base/table.h"
#include "core/stats/scale.h"
#include "core/tree/bins.h"

namespace infill {

// What the observed cells of a column say on their own.
struct Profile {
  // Of a numeric column.
  Support support;
  std::vector<Scale> scales;
  double least = 0;
  double greatest = 0;
  std::vector<double> point_masses;

  // Of a categorical column: the observed levels, the commonest first, and their counts.
  std::vector<int> levels;
  std::vector<double> counts;

  Binning binning;

  bool is_point_mass(double value) const {
    bool found = false;
    for (const double mass : point_masses) found |= mass == value;
    return found;
  }
  bool has_wild(int scale) const {
    return least < scales[scale].least_tame() || greatest > scales[scale].greatest_tame();
  }
};

using Profiles = std::vector<Profile>;

// The column must have an observed cell.
Profile make_profile(const Table& table, int column, Support support);

}  // namespace infill
