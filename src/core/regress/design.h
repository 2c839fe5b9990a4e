#pragma once

#include <cstddef>
#include <vector>

#include "core/base/aligned.h"
#include "core/stats/term.h"

namespace infill {

// Numbers the features: 0 is the intercept, then come the numeric terms, then the dummies of each
// factor, the factors in order of size. No level is left out as a reference; penalties settle the
// redundancy, which makes a level that was never seen an average one.
struct Layout {
  Layout() = default;
  explicit Layout(std::vector<Term> unordered_terms);

  int term_count() const { return static_cast<int>(terms.size()); }
  int factor_count() const { return term_count() - (dense - 1); }

  std::vector<Term> terms;
  std::vector<int> offsets;  // the first feature of each term
  int dense = 1;             // the intercept and the numeric terms
  int width = 1;
};

// Some rows of a table, row by row. Dummies are held as the one feature a factor that is set, so
// work grows with the number of columns and not with the number of levels.
struct Design {
  Design(const Table& table, const Layout& layout, const int* table_rows, int count);
  // All zero, for a caller that computes the numeric features itself.
  Design(const Layout& layout, int count);

  void set_dummies(const Table& table, const Layout& layout, const int* table_rows);

  const double* values_of(int row) const { return &values[static_cast<std::size_t>(row) * stride]; }
  const int* dummies_of(int row) const {
    return dummies.data() + static_cast<std::size_t>(row) * factors;
  }
  // target += weight * (the row's features)
  void add_row(int row, double weight, double* target) const;

  int rows;
  int dense;
  int stride;  // `dense`, padded with zeros to whole vectors
  int factors;
  int width;
  AlignedVector<double> values;
  std::vector<int> dummies;
};

// Rows are gathered this many at a time, so that a Design stays in the cache.
constexpr int rows_per_block = 256;

}  // namespace infill
