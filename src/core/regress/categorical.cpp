#include "core/regress/categorical.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/regress/likelihood.h"
#include "core/stats/bootstrap.h"

namespace infill {
namespace {

// The multinomial fit holds a probability for each row and class; past this it fits a sample.
constexpr int most_probabilities = 1 << 25;
constexpr double intercept_deviation = 10;
// An exact effect has no finite estimate. Each tenfold of its prior variance, and each step or two
// of Newton's method, leave a tenth as many rows in a class that they cannot have.
constexpr double exact_deviation = 1000;
constexpr double exact_tolerance_share = 1e-4;
constexpr double most_widening = 30;
// A fit is repeated if widening the prior leaves less than this share of its penalty.
constexpr double settled_share = 0.5;
constexpr int most_fits = 4;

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

// Of one coefficient. A multinomial log odds ratio is the difference of two.
double base_deviation(const Regression& model, const CategoricalOptions& options) {
  return options.prior_deviation * (model.outputs() > 1 ? std::sqrt(0.5) : 1);
}

// How many times over the prior takes in a spread that it did not expect. Once suits a best guess,
// but shrinks a strong effect that many coefficients share, which biases draws. So for draws it is
// the number of events for each feature: with few of them, classes separate by chance.
double widening_of(const Likelihood& likelihood, const CategoricalOptions& options) {
  if (!options.draw) return 1;
  const std::vector<double>& classes = likelihood.class_weights;
  const double events = std::accumulate(classes.begin(), classes.end(), 0.0) -
                        *std::max_element(classes.begin(), classes.end());
  return std::clamp(events / likelihood.design.width, 1.0, most_widening);
}

// By feature. A term's prior widens once its coefficients spread further than it expects. That
// gives it heavy tails: it shrinks noise, and lets go of a predictor with strong effects.
std::vector<double> prior_precisions(const Regression& model, const CategoricalOptions& options,
                                     double widening) {
  const int outputs = model.outputs();
  const double deviation = base_deviation(model, options);
  std::vector<double> precisions;
  const auto add_group = [&](int first, int width, double least) {
    const double spread = spread_of(&model.coefficients[first * outputs], width * outputs);
    const double variance = least * least + widening * std::max(spread - least * least, 0.0);
    precisions.insert(precisions.end(), width, 1 / variance);
  };
  // The intercepts place the cuts of a number, so they grow with its slopes.
  add_group(0, 1, options.decided ? exact_deviation : std::max(intercept_deviation, deviation));
  for (int index = 0; index < model.layout.term_count(); ++index) {
    const Term& term = model.layout.terms[index];
    const bool exact = contains(options.exact, term.column);
    add_group(model.layout.offsets[index], term.width(), exact ? exact_deviation : deviation);
  }
  return precisions;
}

std::vector<double> prior_centres(const Regression& model, const CategoricalOptions& options,
                                  Random& random) {
  const double deviation = base_deviation(model, options);
  std::vector<double> centres(model.coefficients.size());
  // Beside a predictor that decides, the others have no effect to be uncertain about. A random one
  // would overrule it in a row with an outlier.
  if (!options.draw || options.decided) return centres;
  for (std::size_t index = model.outputs(); index < centres.size(); ++index) {
    centres[index] = deviation * random.normal();
  }
  return centres;
}

double penalty(const Regression& model, const std::vector<double>& precisions) {
  double total = 0;
  for (std::size_t index = 0; index < model.coefficients.size(); ++index) {
    const double coefficient = model.coefficients[index];
    total += precisions[index / model.outputs()] * coefficient * coefficient;
  }
  return total;
}

// Widening only from one sweep to the next would take more sweeps than a chain has.
void fit_and_widen(Likelihood& likelihood, const CategoricalOptions& options, Regression& model,
                   Context& context) {
  const double widening = widening_of(likelihood, options);
  likelihood.precisions = prior_precisions(model, options, widening);
  for (int fits = 0; fits < most_fits; ++fits) {
    maximise(likelihood, model, context);
    const double before = penalty(model, likelihood.precisions);
    likelihood.precisions = prior_precisions(model, options, widening);
    if (penalty(model, likelihood.precisions) >= settled_share * before) return;
  }
}

}  // namespace

void fit_categorical(const Table& table, int column, std::vector<int> rows,
                     const CategoricalOptions& options, Regression& model, Random& random,
                     Context& context) {
  const Column& response = table.columns[column];
  const int most_rows = most_probabilities / padded(response.levels);
  if (model.family == Family::multinomial && static_cast<int>(rows.size()) > most_rows) {
    rows = random.sample(std::move(rows), most_rows);
  }
  const auto count = static_cast<int>(rows.size());
  std::vector<double> weights =
      options.draw ? bootstrap_weights(table, rows, random) : std::vector<double>(count, 1);
  Likelihood likelihood = start_likelihood(Design(table, model.layout, rows.data(), count),
                                           response, rows, std::move(weights), model);
  if (model.class_count() == 1) return;
  likelihood.tolerance = options.tolerance * (options.exact.empty() ? 1 : exact_tolerance_share);
  likelihood.centres = prior_centres(model, options, random);
  fit_and_widen(likelihood, options, model, context);
}

}  // namespace infill
