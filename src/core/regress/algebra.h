#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/linalg/cholesky.h"
#include "core/regress/design.h"

// Products of designs, in double precision.
namespace infill {

// products += X' diag(weights) X
void add_cross_products(const Design& design, const double* weights, SymmetricMatrix& products,
                        Context& context);

// X B, row by row. B holds `outputs` coefficients for one feature after another.
std::vector<double> multiply(const Design& design, const std::vector<double>& coefficients,
                             int outputs = 1);

// X b for every row of the table, read in place; NaN where a term is missing.
std::vector<double> multiply(const Table& table, const Layout& layout,
                             const std::vector<double>& coefficients);

// X' diag(weights) X over some rows of a table.
SymmetricMatrix cross_products(const Table& table, const Layout& layout,
                               const std::vector<int>& rows, const std::vector<double>& weights,
                               Context& context);

// The cross-products of a whole table whose columns change one at a time. A change costs one pass
// over the table, and a regression then only has to take out the rows that it does not fit on.
class RunningProducts {
 public:
  explicit RunningProducts(const Table& table);

  // Memory grows with the square of the number of features.
  static bool suits(const Table& table);

  void mark_changed(int column);

  // X'X over `rows`, which ascend. The columns of the layout must have no missing cell.
  SymmetricMatrix over(const Table& table, const Layout& layout, const std::vector<int>& rows,
                       Context& context);

 private:
  void refresh(const Table& table, const Layout& layout, Context& context);
  void refresh_sums(const Table& table, const Term& term);
  void refresh_pair(const Table& table, const Term& first, const Term& second);

  std::vector<int> offsets_;  // the first feature of each column; the last entry is the width
  SymmetricMatrix totals_;
  std::vector<std::vector<bool>> fresh_;  // for each pair of columns
};

}  // namespace infill
