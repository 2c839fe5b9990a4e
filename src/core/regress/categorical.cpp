#include "core/regress/categorical.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/regress/likelihood.h"

namespace infill {
namespace {

// The multinomial fit holds a probability for each row and class; past this it fits a sample.
constexpr int most_probabilities = 1 << 25;
constexpr double intercept_deviation = 10;
constexpr double copy_deviation = 100;

// Two estimates of the variance of coefficients that agree if these are normal. The second is the
// larger if a few of them stand out.
double spread_of(const double* coefficients, int count) {
  double squares = 0;
  double fourths = 0;
  for (int index = 0; index < count; ++index) {
    const double square = coefficients[index] * coefficients[index];
    squares += square;
    fourths += square * square;
  }
  return squares > 0 ? std::max(squares / count, fourths / (3 * squares)) : 0;
}

// A term's prior variance is at least the spread of its last coefficients. That gives the
// prior heavy tails: it shrinks noise, and lets go of a predictor that all but decides the class.
void set_prior(const Regression& model, const CategoricalOptions& options, Likelihood& likelihood,
               Random& random) {
  const int outputs = model.outputs();
  // A multinomial log odds ratio is the difference of two coefficients.
  const double deviation = options.prior_deviation * (outputs > 1 ? std::sqrt(0.5) : 1);
  const auto add_group = [&](int first, int width, double least) {
    const double spread = spread_of(&model.coefficients[first * outputs], width * outputs);
    const double variance = std::max(least * least, spread);
    likelihood.precisions.insert(likelihood.precisions.end(), width, 1 / variance);
  };
  add_group(0, 1, std::max(intercept_deviation, deviation));
  for (int index = 0; index < model.layout.term_count(); ++index) {
    const Term& term = model.layout.terms[index];
    const bool copy = std::count(options.copies.begin(), options.copies.end(), term.column) > 0;
    add_group(model.layout.offsets[index], term.width(), copy ? copy_deviation : deviation);
  }
  likelihood.centres.assign(model.coefficients.size(), 0);
  for (std::size_t index = outputs; options.draw && index < model.coefficients.size(); ++index) {
    likelihood.centres[index] = deviation * random.normal();
  }
}

}  // namespace

void fit_categorical(const Table& table, int column, std::vector<int> rows,
                     const CategoricalOptions& options, Regression& model, Random& random,
                     Context& context) {
  const Column& response = table.columns[column];
  const int most_rows = most_probabilities / padded(response.levels);
  if (model.family == Family::multinomial && static_cast<int>(rows.size()) > most_rows) {
    random.sample_to_front(rows, most_rows);
    rows.resize(most_rows);
  }
  const auto count = static_cast<int>(rows.size());
  std::vector<double> weights(count, 1);
  if (options.draw) {
    for (double& weight : weights) weight = -std::log(random.uniform());
  }
  Likelihood likelihood = start_likelihood(Design(table, model.layout, rows.data(), count),
                                           response, rows, std::move(weights), model);
  if (model.class_count() == 1) return;
  likelihood.tolerance = options.tolerance;
  set_prior(model, options, likelihood, random);
  maximise(likelihood, model, context);
}

}  // namespace infill
