#include "core/tree/target.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <stdexcept>

namespace infill {
namespace {

// Samples are floats. Centred on the median, the bulk of the values keeps its precision beside an
// outlier, and at this size the squares of sums neither overflow nor vanish.
void choose_units(const Column& column, const std::vector<int>& rows, Target& target) {
  constexpr double largest_value = 1e6;
  const std::vector<double> values = pick(column.values, rows);
  target.centre = median_of(values);
  const auto [lowest, highest] = std::minmax_element(values.begin(), values.end());
  const double scale = *highest / largest_value - *lowest / largest_value;
  target.scale = scale > 0 ? scale : 1;
}

std::vector<int> grouped_by_class(const Column& column, const std::vector<int>& rows) {
  const auto class_of = [&](int row) { return static_cast<int>(column.values[row]); };
  std::vector<int> next(column.levels + 1);
  for (const int row : rows) ++next[class_of(row) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<int> grouped(rows.size());
  for (const int row : rows) grouped[next[class_of(row)]++] = row;
  return grouped;
}

double lightest_above_zero(const std::vector<double>& weights) {
  double lightest = std::numeric_limits<double>::infinity();
  for (const double weight : weights) {
    if (weight > 0) lightest = std::min(lightest, weight);
  }
  return lightest;
}

double impurity_of(const Target& target) {
  const bool indicators = target.many_classes();
  std::vector<double> sums(indicators ? target.classes : 1);
  double weight = 0;
  double squares = 0;
  for (const Sample& sample : target.samples) {
    const double value = indicators ? 1 : sample.value;
    sums[indicators ? static_cast<int>(sample.value) : 0] += sample.weight * value;
    weight += sample.weight;
    squares += sample.weight * value * value;
  }
  return squares - std::inner_product(sums.begin(), sums.end(), sums.begin(), 0.0) / weight;
}

}  // namespace

Target make_target(const Column& column, const std::vector<int>& rows, const CaseWeights& weights) {
  Target target;
  target.classes = column.levels;
  if (!column.categorical() && !rows.empty()) choose_units(column, rows, target);
  const double class_unit = lightest_above_zero(weights.classes);
  target.samples.reserve(rows.size());
  for (const int row : column.categorical() ? grouped_by_class(column, rows) : rows) {
    const auto value =
        static_cast<float>(column.values[row] / target.scale - target.centre / target.scale);
    float weight = weights.rows.empty() ? 1 : static_cast<float>(weights.rows[row]);
    if (!weights.classes.empty()) weight *= weights.classes[static_cast<int>(value)] / class_unit;
    if (weight > 0) target.samples.push_back({weight, weight * value, value, row});
  }
  if (target.samples.empty()) throw std::invalid_argument("A tree has no row to learn from.");
  target.impurity = impurity_of(target);
  return target;
}

}  // namespace infill
