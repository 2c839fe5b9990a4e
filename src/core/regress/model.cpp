#include "core/regress/model.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/fields.h"
#include "core/regress/algebra.h"

namespace infill {
namespace {

void describe_term(Record record, Term& term) {
  record.value("column", term.column);
  record.value("levels", term.levels);
  record.value("centre", term.centre);
  record.value("factor", term.factor);
}

void check_estimates(const Regression& model, int levels) {
  const bool linear = model.family == Family::linear;
  require_intact(linear == (levels == 0) && linear == model.classes.empty());
  require_intact(std::isfinite(model.deviation) && model.deviation >= 0);
  require_intact(model.coefficients.size() ==
                 static_cast<std::size_t>(model.layout.width) * model.outputs());
  require_intact(std::isfinite(model.donors.origin) &&
                 model.donors.scores.size() == model.donors.values.size());
  require_intact(model.family != Family::ordinal ||
                 model.thresholds.size() + 1 == model.classes.size());
  require_finite(model.coefficients);
  require_finite(model.donors.values);
  require_ascending(model.donors.scores);
  require_ascending(model.thresholds);
  require_below(model.classes, levels);
}

}  // namespace

void Regression::probabilities(const double* scores, double* result) const {
  const int count = class_count();
  if (family == Family::ordinal) {
    double below = 0;
    for (int index = 0; index < count; ++index) {
      const double up_to = index + 1 < count ? 1 / (1 + std::exp(*scores - thresholds[index])) : 1;
      result[index] = up_to - below;
      below = up_to;
    }
    return;
  }
  const double highest = *std::max_element(scores, scores + count);
  double total = 0;
  for (int index = 0; index < count; ++index) {
    result[index] = std::exp(static_cast<float>(std::max(scores[index] - highest, -60.0)));
    total += result[index];
  }
  for (int index = 0; index < count; ++index) result[index] /= total;
}

void describe_regression(Record record, Regression& model, const Table& table,
                         const Column& response) {
  record.value("family", model.family);
  record.table("terms", model.layout.terms, describe_term);
  if (record.reading()) {
    require_intact(model.family >= Family::linear && model.family <= Family::multinomial &&
                   model.layout.term_count() <= table.width());
    for (const Term& term : model.layout.terms) {
      require_intact(term.column >= 0 && term.column < table.width() &&
                     term.levels == table.columns[term.column].levels);
      require_intact(std::isfinite(term.centre) && std::isfinite(term.factor));
    }
    model.layout = Layout(std::move(model.layout.terms));
  }
  describe_estimates(record, model, response);
}

void describe_estimates(Record record, Regression& model, const Column& response) {
  record.array("coefficients", model.coefficients);
  if (model.family == Family::linear) {
    record.value("deviation", model.deviation);
  } else {
    record.array("classes", model.classes);
    record.array("thresholds", model.thresholds);
  }
  record.array("donor_values", model.donors.values);
  if (!model.donors.values.empty()) {
    record.value("donor_origin", model.donors.origin);
    record.array("donor_scores", model.donors.scores);
  }
  if (record.reading()) check_estimates(model, response.levels);
}

std::vector<double> draw_from(const Regression& model, const Table& table, int column,
                              const std::vector<int>& rows, int donors, Random& random,
                              Context& context) {
  const Column& target = table.columns[column];
  DonorMatcher matcher(model.donors, donors);
  std::vector<double> probabilities(model.class_count());
  const auto draw = [&](const double* scores) -> double {
    if (model.family != Family::linear) {
      model.probabilities(scores, probabilities.data());
      return model.classes[random.category(probabilities.data(), model.class_count())];
    }
    if (!model.donors.values.empty()) return matcher.match(*scores, random);
    return random.truncated_normal(*scores, model.deviation, target.lower, target.upper);
  };

  const auto count = static_cast<int>(rows.size());
  std::vector<double> draws(count);
  for (int first = 0; first < count; first += rows_per_block) {
    context.check();
    const Design block(table, model.layout, &rows[first], std::min(rows_per_block, count - first));
    const std::vector<double> scores = multiply(block, model.coefficients, model.outputs());
    for (int row = 0; row < block.rows; ++row) {
      draws[first + row] = draw(&scores[row * model.outputs()]);
    }
  }
  return draws;
}

}  // namespace infill
