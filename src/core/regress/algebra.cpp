#include "core/regress/algebra.h"

#include <algorithm>

#define INFILL_KERNELS "core/regress/algebra_kernels.h"
#include "core/simd/for_each_target.h"

namespace infill {
namespace {

std::vector<int> feature_offsets(const Table& table) {
  std::vector<int> offsets{1};
  for (const Column& column : table.columns) {
    offsets.push_back(offsets.back() + std::max(column.levels, 1));
  }
  return offsets;
}

std::vector<int> other_rows(const std::vector<int>& rows, int count) {
  std::vector<char> taken(count);
  for (const int row : rows) taken[row] = 1;
  std::vector<int> others(count - rows.size() + 1);
  int found = 0;
  for (int row = 0; row < count; ++row) {
    others[found] = row;
    found += 1 - taken[row];
  }
  others.pop_back();
  return others;
}

void add_rows(const Table& table, const Layout& layout, const std::vector<int>& rows,
              const std::vector<double>& weights, SymmetricMatrix& products, Context& context) {
  const auto count = static_cast<int>(rows.size());
  for (int first = 0; first < count; first += rows_per_block) {
    const Design block(table, layout, &rows[first], std::min(rows_per_block, count - first));
    add_cross_products(block, &weights[first], products, context);
  }
}

// The sum of a numeric term, or the count of rows, in each level of a factor.
std::vector<double> level_sums(const Table& table, const Term& factor, const Term* numeric) {
  std::vector<double> sums(factor.levels);
  const double* levels = table.columns[factor.column].values;
  for (int row = 0; row < table.rows; ++row) {
    sums[static_cast<int>(levels[row])] +=
        numeric == nullptr ? 1
                           : (table.at(row, numeric->column) - numeric->centre) * numeric->factor;
  }
  return sums;
}

}  // namespace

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

SymmetricMatrix cross_products(const Table& table, const Layout& layout,
                               const std::vector<int>& rows, const std::vector<double>& weights,
                               Context& context) {
  SymmetricMatrix products(layout.width);
  add_rows(table, layout, rows, weights, products, context);
  return products;
}

RunningProducts::RunningProducts(const Table& table)
    : offsets_(feature_offsets(table)),
      totals_(offsets_.back()),
      fresh_(table.width(), std::vector<bool>(table.width())) {
  totals_.at(0, 0) = table.rows;
}

bool RunningProducts::suits(const Table& table) {
  constexpr int most_features = 600;
  return table.width() < most_features && feature_offsets(table).back() <= most_features;
}

void RunningProducts::mark_changed(int column) {
  for (std::size_t other = 0; other < fresh_.size(); ++other) {
    fresh_[column][other] = false;
    fresh_[other][column] = false;
  }
}

SymmetricMatrix RunningProducts::over(const Table& table, const Layout& layout,
                                      const std::vector<int>& rows, Context& context) {
  refresh(table, layout, context);
  std::vector<int> sources{0};
  for (const Term& term : layout.terms) {
    for (int level = 0; level < term.width(); ++level) {
      sources.push_back(offsets_[term.column] + level);
    }
  }
  SymmetricMatrix products(layout.width);
  for (int row = 0; row < layout.width; ++row) {
    for (int column = 0; column <= row; ++column) {
      products.row(row)[column] = totals_.at(sources[row], sources[column]);
    }
  }
  const std::vector<int> others = other_rows(rows, table.rows);
  add_rows(table, layout, others, std::vector<double>(others.size(), -1), products, context);
  // If the rows taken out held an outlier, the subtraction has cancelled the digits that matter.
  for (int feature = 1; feature < layout.dense; ++feature) {
    if (!(products.at(feature, feature) >= 1e-2 * totals_.at(sources[feature], sources[feature]))) {
      return cross_products(table, layout, rows, std::vector<double>(rows.size(), 1), context);
    }
  }
  return products;
}

void RunningProducts::refresh(const Table& table, const Layout& layout, Context& context) {
  for (int index = 0; index < layout.term_count(); ++index) {
    const Term& term = layout.terms[index];
    if (!fresh_[term.column][term.column]) {
      context.check();
      refresh_sums(table, term);
      fresh_[term.column][term.column] = true;
    }
    for (int earlier = 0; earlier < index; ++earlier) {
      const Term& other = layout.terms[earlier];
      if (fresh_[term.column][other.column]) continue;
      refresh_pair(table, other, term);
      fresh_[term.column][other.column] = true;
    }
  }
}

void RunningProducts::refresh_sums(const Table& table, const Term& term) {
  const int offset = offsets_[term.column];
  if (term.levels == 0) {
    const double* values = table.columns[term.column].values;
    double total = 0;
    for (int row = 0; row < table.rows; ++row) total += (values[row] - term.centre) * term.factor;
    totals_.at(offset, 0) = total;
    totals_.at(offset, offset) = INFILL_DISPATCH(term_product)(table, term, term);
    return;
  }
  const std::vector<double> counts = level_sums(table, term, nullptr);
  for (int level = 0; level < term.levels; ++level) {
    totals_.at(offset + level, 0) = counts[level];
    totals_.at(offset + level, offset + level) = counts[level];
  }
}

// `first` comes before `second` in a layout, so it is numeric if either is.
void RunningProducts::refresh_pair(const Table& table, const Term& first, const Term& second) {
  const int top = offsets_[first.column];
  const int left = offsets_[second.column];
  if (second.levels == 0) {
    totals_.at(top, left) = INFILL_DISPATCH(term_product)(table, first, second);
    return;
  }
  std::vector<double> sums;
  if (first.levels == 0) {
    sums = level_sums(table, second, &first);
  } else {
    sums.resize(static_cast<std::size_t>(first.levels) * second.levels);
    for (int row = 0; row < table.rows; ++row) {
      ++sums[static_cast<int>(table.at(row, first.column) * second.levels +
                              table.at(row, second.column))];
    }
  }
  for (int line = 0; line < first.width(); ++line) {
    for (int level = 0; level < second.levels; ++level) {
      totals_.at(top + line, left + level) = sums[line * second.levels + level];
    }
  }
}

}  // namespace infill
