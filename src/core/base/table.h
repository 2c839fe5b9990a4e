#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include "core/base/indices.h"

namespace infill {

inline bool is_missing(double value) { return std::isnan(value); }

struct Column {
  // The host's memory: one value a row, NaN where missing. Categories are 0 to levels - 1.
  const double* values = nullptr;
  int levels = 0;  // 0 for a numeric column
  bool ordered = false;
  // The user's bounds on the fills of a numeric column.
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();
  // Null, or for each row what the sampler adds to the column's linear predictor. For an unordered
  // factor, that is to the log odds of each level against the first.
  const double* offsets = nullptr;

  bool categorical() const { return levels > 0; }

  // Of a categorical column: how many of `rows` hold each level, and the levels that any holds.
  std::vector<int> level_counts(const std::vector<int>& rows) const {
    std::vector<int> counts(levels);
    for (const int row : rows) {
      if (!is_missing(values[row])) ++counts[static_cast<int>(values[row])];
    }
    return counts;
  }
  std::vector<int> levels_in(const std::vector<int>& rows) const {
    const std::vector<int> counts = level_counts(rows);
    return those_of(first_numbers(levels), [&](int level) { return counts[level] > 0; });
  }
};

// An encoded table in the host's memory.
struct Table {
  int rows = 0;
  std::vector<Column> columns;
  // The rows' attributes. Each is null, or has a value for each row.
  const double* weights = nullptr;
  const int* clusters = nullptr;
  const double* times = nullptr;
  const int* synthetic = nullptr;  // not 0 for a row that is no evidence, and never held out

  double weight(int row) const { return weights != nullptr ? weights[row] : 1; }
  bool is_synthetic(int row) const { return synthetic != nullptr && synthetic[row] != 0; }

  int width() const { return static_cast<int>(columns.size()); }
  double at(int row, int column) const { return columns[column].values[row]; }

  std::vector<int> rows_where(int column, bool missing) const {
    std::vector<int> found;
    for (int row = 0; row < rows; ++row) {
      if (is_missing(at(row, column)) == missing) found.push_back(row);
    }
    return found;
  }
  std::vector<int> missing_rows(int column) const { return rows_where(column, true); }
  std::vector<int> observed_rows(int column) const { return rows_where(column, false); }

  std::vector<double> cells(int column, const std::vector<int>& chosen) const {
    return pick(columns[column].values, chosen);
  }
};

// What a method gives for the missing cells of one column, in row order.
struct ColumnFills {
  std::vector<double> values;
  // For a categorical column, when asked for: the probability of each level, cell after cell.
  std::vector<float> probabilities;
};

// One entry a column of the table.
using Fills = std::vector<ColumnFills>;

}  // namespace infill
