#include "core/regress/algebra.h"

#include <algorithm>

#define INFILL_KERNELS "core/regress/algebra_kernels.h"
#include "core/simd/for_each_target.h"

namespace infill {

double term_product(const Table& table, const Term& first, const Term& second) {
  return INFILL_DISPATCH(term_product)(table, first, second);
}

void add_cross_products(const Design& design, const double* weights, SymmetricMatrix& products,
                        Context& context) {
  for (int first = 0; first < design.rows; first += rows_per_block) {
    context.check();
    const int last = std::min(design.rows, first + rows_per_block);
    INFILL_DISPATCH(add_cross_products)(design, weights, first, last, products);
  }
}

std::vector<double> multiply(const Design& design, const std::vector<double>& coefficients,
                             int outputs) {
  std::vector<double> scores(static_cast<std::size_t>(design.rows) * outputs);
  INFILL_DISPATCH(multiply)(design, coefficients.data(), outputs, scores.data());
  return scores;
}

std::vector<double> multiply(const Table& table, const Layout& layout,
                             const std::vector<double>& coefficients) {
  std::vector<double> scores(table.rows, coefficients[0]);
  for (int index = 0; index < layout.term_count(); ++index) {
    const Term& term = layout.terms[index];
    const double* values = table.columns[term.column].values;
    const double* effects = &coefficients[layout.offsets[index]];
    if (term.levels == 0) {
      INFILL_DISPATCH(add_term)(values, term, *effects, table.rows, scores.data());
      continue;
    }
    for (int row = 0; row < table.rows; ++row) {
      scores[row] += is_missing(values[row]) ? values[row] : effects[static_cast<int>(values[row])];
    }
  }
  return scores;
}

}  // namespace infill
