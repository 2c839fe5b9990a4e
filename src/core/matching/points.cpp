#include "core/matching/points.h"

#include <algorithm>

#include "core/stats/simplex.h"

namespace infill {

Points::Points(const Table& table) : gap_starts_{0} {
  for (const Column& column : table.columns) features_ += std::max(column.levels, 1);
  values.resize(static_cast<std::size_t>(table.rows) * features_);
  std::vector<int> positions(table.width());
  for (int row = 0; row < table.rows; ++row) {
    for (int column = 0, first = 0; column < table.width(); ++column) {
      const int levels = table.columns[column].levels;
      const double value = table.at(row, column);
      if (is_missing(value)) {
        gaps_.push_back({column, first, levels, positions[column]++});
      } else if (levels > 0) {
        point(row)[first + static_cast<int>(value)] = 1;
      } else {
        // A new row may lie any distance from the training rows.
        point(row)[first] = static_cast<float>(std::clamp(value, -1e4, 1e4));
      }
      first += std::max(levels, 1);
    }
    gap_starts_.push_back(gaps_.size());
  }
}

void Points::set_gaps(const Fills& fills) {
  for (int row = 0; row < count(); ++row) {
    for (const Gap& gap : gaps(row)) {
      const ColumnFills& column = fills[gap.column];
      float* cell = point(row) + gap.first;
      if (gap.levels == 0) {
        *cell = static_cast<float>(column.values[gap.position]);
      } else if (column.probabilities.empty()) {
        for (int level = 0; level < gap.levels; ++level) {
          cell[level] = column.values[gap.position] == level ? 1 : 0;
        }
      } else {
        std::copy_n(&column.probabilities[static_cast<std::size_t>(gap.position) * gap.levels],
                    gap.levels, cell);
      }
    }
  }
}

Fills Points::fills(const Table& table, bool with_probabilities) const {
  Fills fills(table.width());
  for (int row = 0; row < count(); ++row) {
    for (const Gap& gap : gaps(row)) {
      ColumnFills& column = fills[gap.column];
      const float* cell = point(row) + gap.first;
      const float* end = cell + gap.levels;
      column.values.push_back(gap.levels == 0 ? *cell : std::max_element(cell, end) - cell);
      if (with_probabilities) column.probabilities.insert(column.probabilities.end(), cell, end);
    }
  }
  return fills;
}

void Points::gather(const int* rows, MatrixView batch) const {
  for (int column = 0; column < batch.columns; ++column) {
    const float* source = point(rows[column]);
    for (int feature = 0; feature < features_; ++feature)
      batch.at(feature, column) = source[feature];
  }
}

void project(const Gap& gap, float* point) {
  if (gap.levels > 0) project_to_simplex(point + gap.first, gap.levels);
}

}  // namespace infill
