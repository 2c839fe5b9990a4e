#include "core/regress/design.h"

#include <algorithm>
#include <utility>

namespace infill {

Layout::Layout(std::vector<Term> unordered_terms) : terms(std::move(unordered_terms)) {
  std::sort(terms.begin(), terms.end(), [](const Term& first, const Term& second) {
    return std::pair(first.levels, first.column) < std::pair(second.levels, second.column);
  });
  offsets.reserve(terms.size());
  for (const Term& term : terms) {
    offsets.push_back(width);
    width += term.width();
    if (term.levels == 0) ++dense;
  }
}

Design::Design(const Layout& layout, int count)
    : rows(count),
      dense(layout.dense),
      stride((dense + double_block - 1) / double_block * double_block),
      factors(layout.factor_count()),
      width(layout.width),
      values(static_cast<std::size_t>(rows) * stride),
      dummies(static_cast<std::size_t>(rows) * factors) {}

Design::Design(const Table& table, const Layout& layout, const int* table_rows, int count)
    : Design(layout, count) {
  for (std::size_t first = 0; first < static_cast<std::size_t>(rows); first += rows_per_block) {
    const std::size_t last = std::min<std::size_t>(rows, first + rows_per_block);
    for (std::size_t row = first; row < last; ++row) values[row * stride] = 1;
    for (int feature = 1; feature < dense; ++feature) {
      const Term term = layout.terms[feature - 1];
      const double* source = table.columns[term.column].values;
      for (std::size_t row = first; row < last; ++row) {
        values[row * stride + feature] = (source[table_rows[row]] - term.centre) * term.factor;
      }
    }
  }
  set_dummies(table, layout, table_rows);
}

void Design::set_dummies(const Table& table, const Layout& layout, const int* table_rows) {
  for (int factor = 0; factor < factors; ++factor) {
    const int offset = layout.offsets[dense - 1 + factor];
    const double* source = table.columns[layout.terms[dense - 1 + factor].column].values;
    for (std::size_t row = 0; row < static_cast<std::size_t>(rows); ++row) {
      dummies[row * factors + factor] = offset + static_cast<int>(source[table_rows[row]]);
    }
  }
}

void Design::add_row(int row, double weight, double* target) const {
  const double* features = values_of(row);
  for (int feature = 0; feature < dense; ++feature) target[feature] += weight * features[feature];
  for (int factor = 0; factor < factors; ++factor) target[dummies_of(row)[factor]] += weight;
}

}  // namespace infill
