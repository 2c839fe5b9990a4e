#include "core/regress/draw.h"

#include <algorithm>

#include "core/regress/algebra.h"

namespace infill {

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
