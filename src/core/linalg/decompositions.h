#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/base/random.h"
#include "core/linalg/cholesky.h"

// The decompositions outside the hot loops. Only their source file includes Eigen, which is slow to
// compile.
namespace infill {

// Stored column after column.
struct DenseMatrix {
  DenseMatrix(int row_count, int column_count)
      : rows(row_count), columns(column_count), values(static_cast<std::size_t>(rows) * columns) {}

  double* column(std::size_t index) { return values.data() + index * rows; }
  const double* column(std::size_t index) const { return values.data() + index * rows; }

  int rows;
  int columns;
  std::vector<double> values;
};

// Replaces `right` by A^-1 right, where A is the rows and columns `order` of a positive definite
// matrix. Returns the log determinant of A.
double solve_positive(const SymmetricMatrix& matrix, const std::vector<int>& order,
                      DenseMatrix& right);

// The first `count` right singular vectors, by subspace iteration: a full decomposition of a wide
// table would take minutes.
DenseMatrix leading_axes(const DenseMatrix& matrix, int count, Random random, Context& context);

}  // namespace infill
