#include "core/base/row_blocks.h"

#include <utility>

namespace infill {

Table row_range(Table table, int first, int count) {
  const auto skip = [&](auto*& by_row) {
    if (by_row != nullptr) by_row += first;
  };
  table.rows = count;
  for (Column& column : table.columns) {
    skip(column.values);
    skip(column.offsets);
  }
  skip(table.weights);
  skip(table.clusters);
  skip(table.times);
  skip(table.synthetic);
  return table;
}

std::vector<int> incomplete_rows(const Table& table) {
  return those_of(first_numbers(table.rows), [&](int row) {
    const auto lacks = [&](const Column& column) { return is_missing(column.values[row]); };
    return std::any_of(table.columns.begin(), table.columns.end(), lacks);
  });
}

Fills join_fills(std::vector<Fills> parts, int width) {
  Fills fills(width);
  for (int column = 0; column < width; ++column) {
    ColumnFills& all = fills[column];
    for (Fills& part : parts) {
      const ColumnFills more = std::move(part[column]);
      all.values.insert(all.values.end(), more.values.begin(), more.values.end());
      all.probabilities.insert(all.probabilities.end(), more.probabilities.begin(),
                               more.probabilities.end());
    }
  }
  return fills;
}

}  // namespace infill
