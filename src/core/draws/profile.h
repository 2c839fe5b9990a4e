#pragma once

#include <vector>

#include "core/base/table.h"
#include "core/draws/scale.h"
#include "core/tree/bins.h"

namespace infill {

// What the observed cells of a column say on their own.
struct Profile {
  // Of a numeric column.
  Support support;
  std::vector<Scale> scales;
  std::vector<double> point_masses;  // values far commoner than their neighbours

  // Of a categorical column: the observed levels, the commonest first, and their counts.
  std::vector<int> levels;
  std::vector<double> counts;

  Binning binning;
};

using Profiles = std::vector<Profile>;

// The column must have an observed cell.
Profile make_profile(const Table& table, int column, Support support);

}  // namespace infill
