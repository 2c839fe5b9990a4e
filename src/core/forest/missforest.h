#pragma once

#include <array>
#include <functional>
#include <vector>

#include "core/base/table.h"
#include "core/tree/forest.h"

// The missForest algorithm (Stekhoven and Bühlmann, 2012).
namespace infill {

struct MissForestColumn {
  int column;
  ForestOptions forest;
  CaseWeights weights;
  // The class with the highest share over its cutoff is chosen. Empty means equal cutoffs.
  std::vector<double> cutoffs;
};

struct MissForestOptions {
  int max_sweeps;
  std::vector<MissForestColumn> visits;  // the columns that have gaps, in order
};

struct MissForestSweep {
  Fills fills;
  // By column: the out-of-bag mean squared error or share of wrong classes. It is 0 for a complete
  // column, and NaN if no row was ever out of bag.
  std::vector<double> errors;
  // The change since the sweep before, in the numeric and in the categorical columns.
  std::array<double, 2> changes;
};

// Sweeps while either change falls, and gives the last sweep in which one did; on reaching
// max_sweeps, the last sweep. `report` sees each sweep, on the calling thread.
MissForestSweep run_missforest(const Table& data, const MissForestOptions& options,
                               const Random& random, Context& context,
                               const std::function<void(const MissForestSweep&)>& report);

}  // namespace infill
