#pragma once

#include <vector>

#include "core/base/table.h"

namespace infill {

// How one column enters a regression: as (value - centre) * factor, or as one dummy a level.
struct Term {
  int column = 0;
  int levels = 0;
  double centre = 0;
  double factor = 1;

  int width() const { return levels > 0 ? levels : 1; }
};

// A term that gives the column mean 0 and variance 1 over those of `rows` that hold a value.
Term standardised_term(const Table& table, int column, const std::vector<int>& rows);

}  // namespace infill
