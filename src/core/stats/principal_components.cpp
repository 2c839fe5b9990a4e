#include "core/stats/principal_components.h"

#include <algorithm>
#include <cmath>

namespace infill {
namespace {

double as_number(const Column& column, int row) {
  const double value = column.values[row];
  if (!column.categorical() || is_missing(value)) return value;
  return 2 * value < column.levels ? 2 : 0;
}

double centre_of(const Table& table, int column) {
  const std::vector<int> rows = table.observed_rows(column);
  double total = 0;
  for (const int row : rows) total += as_number(table.columns[column], row);
  return total / std::max(static_cast<double>(rows.size()), 1.0);
}

void write_centred(const Table& table, int column, double centre, double* target) {
  for (int row = 0; row < table.rows; ++row) {
    const double value = as_number(table.columns[column], row);
    target[row] = is_missing(value) ? 0 : value - centre;
  }
}

}  // namespace

PrincipalComponents find_components(const Table& table, int count, Context& context) {
  std::vector<double> centres;
  DenseMatrix centred(table.rows, table.width());
  for (int column = 0; column < table.width(); ++column) {
    centres.push_back(centre_of(table, column));
    write_centred(table, column, centres.back(), centred.column(column));
  }
  PrincipalComponents components{centres, leading_axes(centred, count, Random(1), context)};
  const DenseMatrix scores = component_scores(table, components, context);
  const double* first = scores.column(0);
  components.spread = std::sqrt(inner_product(first, first, table.rows) / table.rows);
  return components;
}

DenseMatrix component_scores(const Table& table, const PrincipalComponents& components,
                             Context& context) {
  const DenseMatrix& loadings = components.loadings;
  DenseMatrix scores(table.rows, loadings.columns);
  std::vector<double> centred(table.rows);
  for (int column = 0; column < table.width(); ++column) {
    context.check();
    write_centred(table, column, components.centres[column], centred.data());
    for (int axis = 0; axis < loadings.columns; ++axis) {
      add_scaled(centred.data(), loadings.column(axis)[column], table.rows, scores.column(axis));
    }
  }
  return scores;
}

DenseMatrix correlations(const Table& table, Context& context) {
  const int count = table.width();
  DenseMatrix centred(table.rows, count);
  std::vector<double> lengths(count);
  for (int index = 0; index < count; ++index) {
    double* own = centred.column(index);
    write_centred(table, index, centre_of(table, index), own);
    lengths[index] = std::sqrt(inner_product(own, own, table.rows)) + 1e-12;
  }
  DenseMatrix result(count, count);
  context.parallel_for(count, [&](int first, int /*worker*/) {
    for (int second = 0; second <= first; ++second) {
      result.column(first)[second] = result.column(second)[first] =
          inner_product(centred.column(first), centred.column(second), table.rows) /
          (lengths[first] * lengths[second]);
    }
  });
  return result;
}

}  // namespace infill
