#include "core/chained/equation_imputer.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/base/indices.h"
#include "core/stats/bootstrap.h"
#include "core/tree/forest.h"

namespace infill {
namespace {

using Method = EquationMethod;

bool lacks_any(const Table& table, int row, const std::vector<int>& columns) {
  return std::any_of(columns.begin(), columns.end(),
                     [&](int column) { return is_missing(table.at(row, column)); });
}

// Coefficients on a layout that holds the response, as coefficients on the same layout without it.
std::vector<double> without_term(std::vector<double> coefficients, const Layout& layout, int term) {
  const auto first = coefficients.begin() + layout.offsets[term];
  coefficients.erase(first, first + layout.terms[term].width());
  return coefficients;
}

void to_units_of(const Term& response, Regression& model) {
  for (double& coefficient : model.coefficients) coefficient /= response.factor;
  model.coefficients[0] += response.centre;
  model.deviation /= response.factor;
}

ForestOptions forest_options(const Equation& equation) {
  const bool one_tree = equation.method == Method::cart;
  const auto root = static_cast<int>(std::sqrt(equation.predictors->size()));
  ForestOptions options;
  options.trees = one_tree ? 1 : equation.trees;
  options.replace = !one_tree;
  if (!one_tree) options.tree.mtry = equation.mtry > 0 ? equation.mtry : root;
  options.tree.min_leaf = equation.min_leaf;
  options.tree.min_split = equation.min_split;
  options.tree.cp = equation.cp;
  return options;
}

}  // namespace

EquationImputer::EquationImputer(const Equation& equation, std::shared_ptr<ChainCache> cache,
                                 Context& context)
    : equation_(equation), cache_(std::move(cache)), context_(context) {}

void EquationImputer::operator()(Chain& chain, int column, Random& random) {
  std::vector<int> cells = cells_to_fill(chain, column, equation_.aliases);
  if (cells.empty()) return context_.advance();
  cache_->update(chain);
  const std::vector<int> fit = fitting_rows(chain);
  const std::vector<int> gapped = gapped_predictors();
  ColumnFills fills = chain.fills()[column];
  std::vector<int> fill;
  fill.reserve(cells.size());
  for (const int cell : cells) {
    const int row = chain.rows(column).fill[cell];
    fills.values[cell] = std::numeric_limits<double>::quiet_NaN();
    if (fit.empty() || lacks_any(chain.table(), row, gapped)) continue;
    cells[fill.size()] = cell;
    fill.push_back(row);
  }
  if (!fill.empty()) {
    const std::vector<double> values = draw(chain, fit, fill, random);
    for (std::size_t index = 0; index < fill.size(); ++index) {
      fills.values[cells[index]] = values[index];
    }
  }
  chain.fill(column, std::move(fills));
  // Only a categorical fit starts from the last one, and donors take as much memory as a column.
  model_.donors = {};
  context_.advance();
}

const Regression& EquationImputer::fit(const Chain& chain, bool draws, Random& random) {
  cache_->update(chain);
  fit_regression(chain, fitting_rows(chain), draws ? equation_.method : Method::norm_predict,
                 random);
  return model_;
}

std::vector<int> EquationImputer::gapped_predictors() const {
  return those_of(*equation_.predictors, [&](int column) { return cache_->has_gaps(column); });
}

std::vector<int> EquationImputer::fitting_rows(const Chain& chain) const {
  const std::vector<int>& rows = chain.rows(equation_.column).fit;
  const std::vector<int> gapped = gapped_predictors();
  const std::vector<double>& barred = equation_.barred;
  if (gapped.empty() && barred.empty()) return rows;
  return those_of(rows, [&](int row) {
    return !lacks_any(chain.table(), row, gapped) &&
           !contains(barred, chain.data().at(row, equation_.column));
  });
}

// The fitting rows in which the column's copies are observed too, if there are enough of them.
std::vector<int> EquationImputer::paired_rows(const Chain& chain,
                                              const std::vector<int>& rows) const {
  if (equation_.copies.empty()) return rows;
  const std::vector<int> paired =
      those_of(rows, [&](int row) { return !lacks_any(chain.data(), row, equation_.copies); });
  return static_cast<int>(paired.size()) >= model_.layout.width + 10 ? paired : rows;
}

std::vector<double> EquationImputer::draw(const Chain& chain, const std::vector<int>& fit,
                                          const std::vector<int>& fill, Random& random) {
  const int column = equation_.column;
  if (equation_.is_regression()) {
    fit_regression(chain, fit, equation_.method, random);
    return draw_from(model_, chain.table(), column, fill, equation_.donors, random, context_);
  }
  const Column& target = chain.data().columns[column];
  std::vector<double> values(fill.size());
  if (equation_.method == Method::mean) {
    std::fill(values.begin(), values.end(), typical_value(target, fit));
  } else if (equation_.method == Method::sample || equation_.predictors->empty()) {
    const auto donors = static_cast<int>(fit.size());
    for (double& value : values) value = target.values[fit[random.below(donors)]];
  } else {
    values = draw_from_leaves(chain, fit, fill, random);
  }
  return values;
}

// One of the fitting rows that share a leaf with the recipient, pooled over the trees.
std::vector<double> EquationImputer::draw_from_leaves(const Chain& chain,
                                                      const std::vector<int>& fit,
                                                      const std::vector<int>& fill,
                                                      Random& random) {
  const Column& target = chain.data().columns[equation_.column];
  const BinnedTable& bins = cache_->bins(chain, context_);
  const Forest forest = grow_forest(bins, *equation_.predictors, make_target(target, fit),
                                    forest_options(equation_), random.stream(0), context_);
  const ForestInputs inputs(forest, bins);
  std::vector<double> values(fill.size());
  std::vector<double> pooled(fill.size());
  for (const Tree& tree : forest.trees) {
    context_.check();
    const Donors donors(tree, inputs.data(), fit);
    const std::vector<int> leaves = tree.leaves_of(inputs.data(), fill);
    for (std::size_t cell = 0; cell < fill.size(); ++cell) {
      // Reservoir sampling: a leaf takes over in proportion to its share of the pool so far.
      const Span<int> leaf = donors.in_leaf(leaves[cell]);
      pooled[cell] += static_cast<double>(leaf.size);
      const auto pick = static_cast<std::size_t>(random.uniform() * pooled[cell]);
      if (pick < leaf.size) values[cell] = target.values[leaf[pick]];
    }
  }
  return values;
}

void EquationImputer::fit_regression(const Chain& chain, const std::vector<int>& rows,
                                     Method method, Random& random) {
  model_.layout = cache_->layout(*equation_.predictors);
  if (equation_.is_linear()) return fit_linear(chain, rows, method, random);
  model_.family = equation_.method == Method::ordinal ? Family::ordinal : Family::multinomial;
  CategoricalOptions options = equation_.categorical;
  options.decided = !equation_.copies.empty();
  fit_categorical(chain.table(), equation_.column, paired_rows(chain, rows), options, model_,
                  random, context_);
}

void EquationImputer::fit_linear(const Chain& chain, const std::vector<int>& rows, Method method,
                                 Random& random) {
  const Table& table = chain.table();
  const int column = equation_.column;
  std::vector<int> columns = *equation_.predictors;
  columns.push_back(column);
  const Layout joint = cache_->layout(columns);
  int response = 0;
  while (joint.terms[response].column != column) ++response;
  const std::vector<int> paired = paired_rows(chain, rows);
  const LinearFit fit(
      method == Method::norm_boot
          ? cross_products(table, joint, paired,
                           bootstrap_counts(static_cast<int>(paired.size()), random), context_)
          : cache_->cross_products(chain, joint, paired, context_),
      joint, response, equation_.linear, context_);

  const std::vector<double> estimate = without_term(fit.estimate(), joint, response);
  if (method == Method::norm || (method == Method::pmm && equation_.match_type > 0)) {
    model_.deviation = fit.draw_deviation(random);
    model_.coefficients =
        without_term(fit.draw_coefficients(model_.deviation, random), joint, response);
  } else {
    model_.deviation = method == Method::norm_predict ? 0 : fit.deviation();
    model_.coefficients = estimate;
  }
  if (method != Method::pmm) return to_units_of(cache_->term(column), model_);
  const std::vector<double> scores =
      multiply(table, model_.layout, equation_.match_type == 2 ? model_.coefficients : estimate);
  model_.donors = sort_donors(rows, scores.data(), table.columns[column].values);
}

}  // namespace infill
