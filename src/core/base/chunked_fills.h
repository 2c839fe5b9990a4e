#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "core/base/table.h"

namespace infill {

// Fills that threads write chunk by chunk, for methods that work on one row at a time.
class ChunkedFills {
 public:
  static constexpr int chunk_rows = 128;

  class Chunk {
   public:
    Chunk(ChunkedFills& owner, int index)
        : owner_(owner), first_row_(index * chunk_rows), cells_(owner.cells_above_[index]) {}

    std::vector<int> incomplete_rows() const {
      const Table& table = owner_.table_;
      std::vector<int> rows;
      for (int row = first_row_; row < std::min(first_row_ + chunk_rows, table.rows); ++row) {
        const auto lacks = [&](const Column& column) { return is_missing(column.values[row]); };
        if (std::any_of(table.columns.begin(), table.columns.end(), lacks)) rows.push_back(row);
      }
      return rows;
    }

    // Fills the column's next missing cell. `probabilities` is read if probabilities were asked
    // for.
    void put(int column, double value, const float* probabilities = nullptr) {
      ColumnFills& fills = owner_.fills_[column];
      const int levels = owner_.table_.columns[column].levels;
      const std::size_t cell = cells_[column]++;
      fills.values[cell] = value;
      if (probabilities == nullptr || fills.probabilities.empty()) return;
      std::copy_n(probabilities, levels, &fills.probabilities[cell * levels]);
    }

   private:
    ChunkedFills& owner_;
    int first_row_;
    std::vector<int>& cells_;
  };

  ChunkedFills(const Table& table, bool probabilities)
      : table_(table),
        fills_(table.width()),
        cells_above_((table.rows + chunk_rows - 1) / chunk_rows, std::vector<int>(table.width())) {
    for (int column = 0; column < table.width(); ++column) {
      int cells = 0;
      for (int row = 0; row < table.rows; ++row) {
        if (row % chunk_rows == 0) cells_above_[row / chunk_rows][column] = cells;
        cells += is_missing(table.at(row, column)) ? 1 : 0;
      }
      fills_[column].values.resize(cells);
      if (!probabilities) continue;
      fills_[column].probabilities.resize(static_cast<std::size_t>(cells) *
                                          table.columns[column].levels);
    }
  }

  int chunks() const { return static_cast<int>(cells_above_.size()); }
  // Take each chunk once.
  Chunk chunk(int index) { return {*this, index}; }
  Fills release() { return std::move(fills_); }

 private:
  const Table& table_;
  Fills fills_;
  std::vector<std::vector<int>> cells_above_;
};

}  // namespace infill
