#include "core/base/indices.h"
#include "core/draws/choose.h"

namespace infill {
namespace {

constexpr int rounds = 3;
// On the standardised scale of a number, and on that of log odds.
constexpr double first_linear_variance = 4;
constexpr double first_odds_variance = 25;
constexpr double widest_variance = 1e4;
// The variance of the logistic distribution, near enough.
constexpr double odds_noise = 4;
// Analyses report the effects of numbers and of small factors, and need them unbiased. So their
// priors are wider than would predict best.
constexpr int most_reported_levels = 12;
constexpr double reported_slack = 4;

// How many rows speak to each coefficient: for a level those that hold it, and for a feature its
// sum of squares that the other terms leave.
std::vector<double> effective_rows(const Basis& basis, const ScaledChain& state,
                                   const WeightedRows& sample) {
  const Layout layout = basis.layout(state.table());
  SymmetricMatrix products = cross_products(basis, state, sample.rows, sample.weights, {});
  std::vector<double> counts(layout.width);
  for (int feature = 0; feature < layout.width; ++feature) {
    counts[feature] = products.at(feature, feature);
    products.at(feature, feature) += feature < layout.dense ? 1e-3 : 1;
  }
  std::vector<int> order = first_numbers(layout.width);
  std::reverse(order.begin(), order.end());
  const Cholesky factor(products, order, std::vector<double>(layout.width), state.context());
  for (int feature = 1; feature < layout.dense; ++feature) {
    std::vector<double> unit(layout.width);
    unit[feature] = 1;
    counts[feature] = 1 / factor.solve(unit)[feature];
  }
  return counts;
}

// The information that one row holds on each output's linear predictor.
std::vector<double> row_information(const Formula& formula, const Regression& model,
                                    const ScaledChain& state, const std::vector<int>& rows) {
  if (formula.family == Family::linear) return {1 / formula.noise_variance};
  std::vector<double> information(model.outputs());
  const std::vector<double> probabilities = predict_probabilities(formula, model, state, rows);
  for (std::size_t index = 0; index < probabilities.size(); ++index) {
    const double own = probabilities[index];
    const double part =
        model.family == Family::ordinal ? own * (1 - own * own) / 3 : own * (1 - own);
    information[index % information.size()] += part / static_cast<double>(rows.size());
  }
  return information;
}

// The narrowest prior of a term. Under it all terms together explain as much as the noise does, so
// it shrinks little while rows far outnumber terms. Many levels can tell their own variance.
double least_variance(const Formula& formula, const Layout& layout, int term) {
  constexpr double few_levels = 4;
  const double noise = formula.family == Family::linear ? formula.noise_variance : odds_noise;
  const double many_levels = std::max(layout.terms[term].width() / few_levels, 1.0);
  return noise / layout.term_count() / (many_levels * many_levels);
}

// MacKay's (1992) update: the squared coefficients, over the number that the data determine.
void update_prior(const Regression& model, const std::vector<double>& counts,
                  const std::vector<double>& information, Formula& formula) {
  constexpr double least_determined = 0.1;
  const Layout& layout = model.layout;
  const int outputs = model.outputs();
  formula.degrees = 1;
  for (int term = 0; term < layout.term_count(); ++term) {
    double& variance = formula.prior_variances[term];
    const int width = layout.terms[term].width();
    double squares = 0;
    double determined = 0;
    for (int index = 0; index < width * outputs; ++index) {
      const int place = layout.offsets[term] * outputs + index;
      const double evidence = counts[place / outputs] * information[place % outputs] * variance;
      squares += model.coefficients[place] * model.coefficients[place];
      determined += evidence / (1 + evidence);
    }
    // The levels of a factor share one degree of freedom with the intercept.
    if (width > 1) determined *= 1 - 1.0 / width;
    formula.degrees += width > 1 ? determined / outputs : 1;
    if (width <= most_reported_levels) squares *= reported_slack;
    variance = std::max(std::min(squares / std::max(determined, least_determined), widest_variance),
                        least_variance(formula, layout, term));
  }
}

}  // namespace

Regression learn_prior(Formula& formula, const ScaledChain& state, const std::vector<int>& rows) {
  constexpr double least_noise = 1e-10;
  const bool linear = formula.family == Family::linear;
  const std::vector<double> counts = effective_rows(formula.basis, state, weigh_rows(rows, state));
  const std::size_t terms = formula.basis.features.size() + formula.basis.factors.size();
  formula.prior_variances.assign(terms, linear ? first_linear_variance : first_odds_variance);
  formula.noise_variance = 1;
  formula.degrees = 1 + static_cast<double>(terms);
  Regression model;
  for (int round = 0; round < rounds; ++round) {
    fit_mode(formula, state, rows, model);
    if (linear) formula.noise_variance = std::max(model.deviation * model.deviation, least_noise);
    update_prior(model, counts, row_information(formula, model, state, rows), formula);
  }
  return model;
}

}  // namespace infill
