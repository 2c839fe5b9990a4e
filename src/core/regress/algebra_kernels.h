// Compiled once for each instruction set: see core/simd/for_each_target.h.

#include "core/linalg/cholesky_kernels.h"

template <typename Value>
INFILL_INLINE Value standardised(Value value, const Term& term) {
  return (value - term.centre) * term.factor;
}

inline double term_product(const Table& table, const Term& first, const Term& second) {
  const double* left = table.columns[first.column].values;
  const double* right = table.columns[second.column].values;
  Doubles sums{};
  int row = 0;
  for (; row + double_lanes <= table.rows; row += double_lanes) {
    sums += standardised(load(left + row), first) * standardised(load(right + row), second);
  }
  double result = total(sums);
  for (; row < table.rows; ++row) {
    result += standardised(left[row], first) * standardised(right[row], second);
  }
  return result;
}

// scores += coefficient * term
inline void add_term(const double* values, Term term, double coefficient, int count,
                     double* scores) {
  int row = 0;
  for (; row + double_lanes <= count; row += double_lanes) {
    store(scores + row, load(scores + row) + coefficient * standardised(load(values + row), term));
  }
  for (; row < count; ++row) scores[row] += coefficient * standardised(values[row], term);
}

INFILL_INLINE void add_dense_tile(const Design& design, const double* weights, int first, int last,
                                  int top, int left, SymmetricMatrix& products) {
  Doubles tile[double_block] = {};
  for (int row = first; row < last; ++row) {
    const double* values = design.values_of(row);
    const Doubles weighted = weights[row] * load(values + left);
    INFILL_UNROLL
    for (int line = 0; line < double_block; ++line) tile[line] += values[top + line] * weighted;
  }
  INFILL_UNROLL
  for (int line = 0; line < double_block; ++line) {
    double* target = products.row(top + line) + left;
    store(target, load(target) + tile[line]);
  }
}

inline void add_cross_products(const Design& design, const double* weights, int first, int last,
                               SymmetricMatrix& products) {
  for (int top = 0; top < design.stride; top += double_block) {
    for (int left = 0; left < top + double_block; left += double_lanes) {
      add_dense_tile(design, weights, first, last, top, left, products);
    }
  }
  for (int row = first; row < last && design.factors > 0; ++row) {
    const int* dummies = design.dummies_of(row);
    for (int factor = 0; factor < design.factors; ++factor) {
      double* target = products.row(dummies[factor]);
      add_scaled(design.values_of(row), weights[row], design.stride, target);
      for (int other = 0; other <= factor; ++other) target[dummies[other]] += weights[row];
    }
  }
}

inline void multiply(const Design& design, const double* coefficients, int outputs,
                     double* scores) {
  for (int row = 0; row < design.rows; ++row, scores += outputs) {
    const double* values = design.values_of(row);
    if (outputs == 1) {
      *scores = inner_product(values, coefficients, design.dense);
    } else {
      for (int feature = 0; feature < design.dense; ++feature) {
        add_scaled(coefficients + feature * outputs, values[feature], outputs, scores);
      }
    }
    for (int factor = 0; factor < design.factors; ++factor) {
      add_scaled(coefficients + design.dummies_of(row)[factor] * outputs, 1, outputs, scores);
    }
  }
}
