#pragma once

#include <vector>

#include "core/base/table.h"

namespace infill {

// Ranks predictors by the observed cells of pairs of columns, for a model that has too few rows to
// take them all.
class Screen {
 public:
  Screen(const Table& table, const std::vector<int>& rows);

  // The candidates, the most strongly associated with `column` first.
  std::vector<int> rank(int column, std::vector<int> candidates) const;

  // How far a chi-square test of their association lies above chance, in its own deviations.
  double evidence(int first, int second) const;

 private:
  double numeric_by_level(int numeric, int factor) const;
  double level_by_level(int first, int second) const;

  std::vector<int> levels_;
  // Numbers are standardised, with 0 where missing. Levels are codes, with NaN where missing.
  std::vector<std::vector<double>> values_;
  std::vector<std::vector<double>> counts_;  // of the observed cells, by level
};

}  // namespace infill
