#pragma once

#include <cstddef>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/matrix.h"
#include "core/base/table.h"

// Rows of a table as points. A numeric column is one feature. A categorical column has a feature
// for each level, and its cell is a point on the simplex: a vertex if it was observed.
namespace infill {

// The features of one missing cell.
struct Gap {
  int column;
  int first;
  int levels;    // 0 for a numeric cell
  int position;  // where the cell is among its column's fills

  int end() const { return first + (levels > 0 ? levels : 1); }
};

class Points {
 public:
  // The missing cells start at zero.
  explicit Points(const Table& table);

  int count() const { return static_cast<int>(gap_starts_.size()) - 1; }
  int features() const { return features_; }
  float* point(int row) { return values.data() + static_cast<std::size_t>(row) * features_; }
  const float* point(int row) const {
    return values.data() + static_cast<std::size_t>(row) * features_;
  }
  Span<Gap> gaps(int row) const {
    return {gaps_.data() + gap_starts_[row], gap_starts_[row + 1] - gap_starts_[row]};
  }

  // A category takes its probabilities, or the vertex of its value if it has none.
  void set_gaps(const Fills& fills);
  // A category is read out as its largest share.
  Fills fills(const Table& table, bool with_probabilities) const;

  // Copies these rows into the columns of a batch.
  void gather(const int* rows, MatrixView batch) const;

  std::vector<float> values;  // point after point

 private:
  int features_ = 0;
  std::vector<Gap> gaps_;
  std::vector<std::size_t> gap_starts_;
};

// Moves a cell to the nearest place that it may take: the simplex, for a category.
void project(const Gap& gap, float* point);

}  // namespace infill
