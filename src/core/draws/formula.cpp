#include "core/draws/formula.h"

#include <cmath>
#include <utility>

#include "core/regress/likelihood.h"

namespace infill {
namespace {

// Cells are single precision, so a smaller share of the diagonal would fit their rounding.
constexpr double least_ridge = 1e-9;
constexpr double intercept_variance = 100;
// A wider random centre would throw a separated class to either side of its data.
constexpr double widest_odds_centre = 1.5;
constexpr double newton_tolerance = 0.05;
// A categorical fit holds its whole design, and a probability for each row and class.
constexpr int most_categorical_rows = 250000;
constexpr int most_probabilities = 1 << 25;

std::vector<double> variances_by_feature(const Formula& formula, const Layout& layout) {
  std::vector<double> variances{intercept_variance};
  for (int term = 0; term < layout.term_count(); ++term) {
    variances.insert(variances.end(), layout.terms[term].width(), formula.prior_variances[term]);
  }
  return variances;
}

// A row's offset for one output of a model.
double offset_of(const double* offsets, int row, const Regression& model, int output) {
  const bool is_reference = model.family == Family::multinomial && model.classes[output] == 0;
  return offsets == nullptr || is_reference ? 0 : offsets[row];
}

std::vector<double> responses_of(const Formula& formula, const ScaledChain& state,
                                 const std::vector<int>& rows) {
  const float* values = state.values(formula.column, formula.scale);
  const double* offsets = state.table().columns[formula.column].offsets;
  std::vector<double> result(rows.size());
  std::transform(rows.begin(), rows.end(), result.begin(),
                 [&](int row) { return values[row] - (offsets != nullptr ? offsets[row] : 0); });
  return result;
}

// By the normal equations, with the prior. The response is a feature of the cross-products, after
// the other dense ones, so it is left out of every result.
void fit_numbers(const Formula& formula, const ScaledChain& state, const WeightedRows& sample,
                 Uncertainty uncertainty, Regression& model, Random& random) {
  const int response = model.layout.dense;
  const int size = model.layout.width + 1;
  SymmetricMatrix products = cross_products(formula.basis, state, sample.rows, sample.weights,
                                            {responses_of(formula, state, sample.rows)});
  std::vector<double> variances = variances_by_feature(formula, model.layout);
  variances.insert(variances.begin() + response, 0);
  // In reverse, so that the largest factor comes first and costs next to nothing.
  std::vector<int> order = other_columns(size, response);
  std::reverse(order.begin(), order.end());
  std::vector<double> penalties(size);
  std::vector<double> right(size);
  for (const int feature : order) {
    double& diagonal = products.at(feature, feature);
    penalties[feature] = least_ridge * (diagonal + 1);
    if (feature > 0) penalties[feature] += formula.noise_variance / variances[feature];
    diagonal += penalties[feature];
    right[feature] = products.at(feature, response);
    if (uncertainty != Uncertainty::bootstrap) continue;
    // The prior's centre moves at random.
    right[feature] += penalties[feature] * std::sqrt(variances[feature]) * random.normal();
  }

  const Cholesky factor(products, order, std::vector<double>(size), state.context());
  model.coefficients = factor.solve(right);
  double squares = products.at(response, response);  // of the residuals
  for (const int feature : order) {
    const double own = model.coefficients[feature];
    squares +=
        own * (right[feature] - 2 * products.at(feature, response) - penalties[feature] * own);
  }
  const bool draws = uncertainty == Uncertainty::normal;
  const double rest = std::max(products.at(0, 0) - formula.degrees, 1.0);
  model.deviation = std::sqrt(std::max(squares, 0.0) / (draws ? random.chi_square(rest) : rest));
  if (draws) {
    std::vector<double> noise(order.size());
    for (double& value : noise) value = model.deviation * random.normal();
    noise = factor.solve_upper(std::move(noise), size);
    for (const int feature : order) model.coefficients[feature] += noise[feature];
  }
  model.coefficients.erase(model.coefficients.begin() + response);
}

void fit_classes(const Formula& formula, const ScaledChain& state, const WeightedRows& all,
                 Uncertainty uncertainty, Regression& model, Random& random) {
  const Column& response = state.table().columns[formula.column];
  const int most = std::min(most_categorical_rows, most_probabilities / padded(response.levels));
  auto [rows, weights] = at_most(most, all, random);
  Likelihood likelihood =
      start_likelihood(make_design(formula.basis, model.layout, state, {rows.data(), rows.size()}),
                       response, rows, std::move(weights), model);
  if (model.class_count() == 1) return;
  likelihood.tolerance = newton_tolerance;
  for (const double variance : variances_by_feature(formula, model.layout)) {
    const bool moves = uncertainty != Uncertainty::none && !likelihood.precisions.empty();
    const double deviation = std::min(std::sqrt(variance), widest_odds_centre);
    likelihood.precisions.push_back(1 / variance);
    for (int output = 0; output < model.outputs(); ++output) {
      likelihood.centres.push_back(moves ? deviation * random.normal() : 0);
    }
  }
  const double* offsets = state.table().columns[formula.column].offsets;
  for (std::size_t index = 0; offsets != nullptr && index < rows.size(); ++index) {
    for (int output = 0; output < model.outputs(); ++output) {
      likelihood.offsets.push_back(offset_of(offsets, rows[index], model, output));
    }
  }
  maximise(likelihood, model, state.context());
}

}  // namespace

WeightedRows weigh_rows(std::vector<int> rows, const ScaledChain& state, Uncertainty uncertainty) {
  std::vector<double> weights(rows.size());
  std::transform(rows.begin(), rows.end(), weights.begin(), [&](int row) {
    return uncertainty == Uncertainty::bootstrap ? state.weight(row) : state.table().weight(row);
  });
  return {std::move(rows), std::move(weights)};
}

void fit_formula(const Formula& formula, const ScaledChain& state, const WeightedRows& sample,
                 Uncertainty uncertainty, Regression& model, Random& random) {
  model.family = formula.family;
  model.layout = formula.basis.layout(state.table());
  const auto fit = formula.family == Family::linear ? fit_numbers : fit_classes;
  fit(formula, state, sample, uncertainty, model, random);
}

void fit_mode(const Formula& formula, const ScaledChain& state, const std::vector<int>& rows,
              Regression& model) {
  Random unused(0);
  fit_formula(formula, state, weigh_rows(rows, state), Uncertainty::none, model, unused);
}

std::vector<double> predict_scores(const Formula& formula, const Regression& model,
                                   const ScaledChain& state, const std::vector<int>& rows) {
  const int outputs = model.outputs();
  std::vector<double> scores(rows.size() * outputs);
  if (outputs == 1) {
    const std::vector<float> all = score_table(formula.basis, model, state);
    std::transform(rows.begin(), rows.end(), scores.begin(), [&](int row) { return all[row]; });
  } else {
    for_design_blocks(
        formula.basis, model.layout, state, rows, [&](const Design& design, std::size_t first) {
          const std::vector<double> own = multiply(design, model.coefficients, outputs);
          std::copy(own.begin(), own.end(), &scores[first * outputs]);
        });
  }
  const double* offsets = state.table().columns[formula.column].offsets;
  for (std::size_t index = 0; offsets != nullptr && index < scores.size(); ++index) {
    scores[index] += offset_of(offsets, rows[index / outputs], model, index % outputs);
  }
  return scores;
}

std::vector<double> predict_residuals(const Formula& formula, const Regression& model,
                                      const ScaledChain& state, const std::vector<int>& rows) {
  std::vector<double> residuals = predict_scores(formula, model, state, rows);
  const float* values = state.values(formula.column, formula.scale);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    residuals[index] = values[rows[index]] - residuals[index];
  }
  return residuals;
}

std::vector<double> predict_probabilities(const Formula& formula, const Regression& model,
                                          const ScaledChain& state, const std::vector<int>& rows) {
  const std::vector<double> scores = predict_scores(formula, model, state, rows);
  std::vector<double> probabilities(rows.size() * model.class_count());
  for (std::size_t index = 0; index < rows.size(); ++index) {
    model.probabilities(&scores[index * model.outputs()],
                        &probabilities[index * model.class_count()]);
  }
  return probabilities;
}

}  // namespace infill
