#include <algorithm>
#include <cmath>

#include "core/base/indices.h"
#include "core/forest/fit.h"
#include "core/regress/algebra.h"
#include "core/regress/linear.h"
#include "core/stats/point_masses.h"
#include "core/stats/screen.h"

namespace infill {
namespace {

// Does one of many values fill over a fifth of the cells? With few values, each is such a mass.
bool has_point_mass(std::vector<double> values) {
  constexpr std::ptrdiff_t few_values = 12;
  std::sort(values.begin(), values.end());
  const double over_a_fifth = std::floor(static_cast<double>(values.size()) / 5) + 1;
  return !find_point_masses(values, {0, over_a_fifth}).empty() &&
         std::unique(values.begin(), values.end()) - values.begin() > few_values;
}

}  // namespace

std::vector<std::vector<int>> choose_predictors(const Table& data, int count, Random random,
                                                Context& context) {
  constexpr int screening_rows = 2000;
  const int width = data.width();
  std::vector<std::vector<int>> predictors(width);
  if (width - 1 <= count) {
    for (int column = 0; column < width; ++column) {
      predictors[column] = other_columns(width, column);
    }
    return predictors;
  }
  std::vector<int> rows = random.sample(first_numbers(data.rows), screening_rows);
  std::sort(rows.begin(), rows.end());
  const Screen screen(data, rows);
  context.parallel_for(width, [&](int column, int /*worker*/) {
    const std::vector<int> ranked = screen.rank(column, other_columns(width, column));
    predictors[column].assign(ranked.begin(), ranked.begin() + count);
  });
  return predictors;
}

Regression fit_trend(const Table& table, int column, const std::vector<int>& predictors,
                     const std::vector<int>& rows, const std::vector<double>& weights,
                     Context& context) {
  // Factors with more levels are left to the trees.
  constexpr int max_levels = 16;
  std::vector<Term> terms{Term{column}};
  const bool flat = has_point_mass(table.cells(column, rows));
  for (const int predictor : predictors) {
    if (flat || table.columns[predictor].levels > max_levels) continue;
    terms.push_back(standardised_term(table, predictor, rows));
  }
  Regression trend;
  trend.layout = Layout(terms);
  const auto& laid_out = trend.layout.terms;
  const auto response = std::find_if(laid_out.begin(), laid_out.end(),
                                     [&](const Term& term) { return term.column == column; });
  // Next to nothing while rows far outnumber features, and heavy once they do not.
  const double features = trend.layout.width;
  LinearOptions options;
  options.penalty = 0.1 + 4 * features * features / static_cast<double>(rows.size());
  const LinearFit fit(
      cross_products(table, trend.layout, rows, pick(weights.data(), rows), context), trend.layout,
      static_cast<int>(response - laid_out.begin()), options, context);
  trend.coefficients = fit.estimate();
  return trend;
}

}  // namespace infill
