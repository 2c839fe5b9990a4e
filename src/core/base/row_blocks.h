#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "core/base/context.h"
#include "core/base/table.h"

namespace infill {

// The fills of fill(block, index) for blocks of `size` rows, which threads share.
template <typename Fill>
Fills fill_row_blocks(const Table& table, int size, Context& context, const Fill& fill) {
  std::vector<Fills> parts((table.rows + size - 1) / size);
  context.parallel_for(static_cast<int>(parts.size()), [&](int index, int /*worker*/) {
    const int first = index * size;
    Table block = table;
    block.rows = std::min(size, table.rows - first);
    for (Column& column : block.columns) column.values += first;
    parts[index] = fill(block, index);
  });

  Fills fills(table.width());
  for (Fills& part : parts) {
    for (int column = 0; column < table.width(); ++column) {
      const ColumnFills more = std::move(part[column]);
      ColumnFills& all = fills[column];
      all.values.insert(all.values.end(), more.values.begin(), more.values.end());
      all.probabilities.insert(all.probabilities.end(), more.probabilities.begin(),
                               more.probabilities.end());
    }
    context.check();
  }
  return fills;
}

}  // namespace infill
