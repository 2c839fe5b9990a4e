#include "core/draws/response.h"

#include <array>
#include <cmath>

namespace infill {
namespace {

constexpr double least_deviation = 1e-6;

}  // namespace

ResponseLikelihood::ResponseLikelihood(const Formula& response, const Regression& model, int column,
                                       const ScaledChain& state, const std::vector<int>& rows)
    : state_(state),
      rows_(rows),
      column_(column),
      residuals_(predict_scores(response, model, state, rows)),
      deviation_(std::max(model.deviation, least_deviation)) {
  const Layout& layout = model.layout;
  for (int term = 0; term < layout.term_count(); ++term) {
    const double* coefficients = &model.coefficients[layout.offsets[term]];
    if (layout.terms[term].levels > 0) {
      if (layout.terms[term].column == column) effects_ = coefficients;
      continue;
    }
    const Feature& feature = response.basis.features[term];
    if (feature.reads(column)) parts_.push_back({feature, *coefficients});
    for (const Atom& atom : {feature.first, feature.second}) {
      if (atom.column == column) scales_ |= 1U << atom.scale;
    }
  }
  const float* values = state.values(response.column, response.scale);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const int row = rows[index];
    residuals_[index] =
        values[row] - residuals_[index] + contribution(row, state.table().at(row, column));
  }
}

double ResponseLikelihood::contribution(int row, double value) const {
  std::array<float, most_scales> scaled{};
  for (int scale = 0; scale < most_scales; ++scale) {
    if (((scales_ >> scale) & 1U) != 0) scaled[scale] = state_.scaled(column_, scale, value);
  }
  const auto at = [&](const Atom& atom) {
    return atom(atom.column == column_ ? scaled[atom.scale]
                                       : state_.values(atom.column, atom.scale)[row]);
  };
  double total = effects_ != nullptr ? effects_[static_cast<int>(value)] : 0;
  for (const auto& [feature, coefficient] : parts_) {
    total += coefficient * at(feature.first) * (feature.is_product() ? at(feature.second) : 1);
  }
  return total;
}

const std::vector<double>& ResponseLikelihood::weigh(int index, const double* candidates, int count) {
  weights_.resize(count);
  for (int own = 0; own < count; ++own) {
    const double error =
        (residuals_[index] - contribution(rows_[index], candidates[own])) / deviation_;
    // Student's t with 31 degrees of freedom: all but normal, and never zero for an outlier.
    double density = 1 / (1 + error * error / 29);
    for (int squarings = 0; squarings < 4; ++squarings) density *= density;
    weights_[own] = density;
  }
  return weights_;
}

}  // namespace infill
