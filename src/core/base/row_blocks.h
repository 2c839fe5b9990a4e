#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/base/table.h"

namespace infill {

// `count` rows from `first` on, with their attributes.
Table row_range(Table table, int first, int count);

std::vector<int> incomplete_rows(const Table& table);

// The fills of consecutive blocks of rows, as those of the whole.
Fills join_fills(std::vector<Fills> parts, int width);

inline int count_blocks(const Table& table, int size) { return (table.rows + size - 1) / size; }

// Calls work(block, index) for blocks of `size` rows, which threads share.
template <typename Work>
void for_row_blocks(const Table& table, int size, Context& context, const Work& work) {
  context.parallel_blocks(table.rows, size, [&](int first, int count, int /*worker*/) {
    work(row_range(table, first, count), first / size);
  });
}

// The fills of fill(block, index) for such blocks.
template <typename Fill>
Fills fill_row_blocks(const Table& table, int size, Context& context, const Fill& fill) {
  std::vector<Fills> parts(count_blocks(table, size));
  for_row_blocks(table, size, context,
                 [&](const Table& block, int index) { parts[index] = fill(block, index); });
  return join_fills(std::move(parts), table.width());
}

}  // namespace infill
