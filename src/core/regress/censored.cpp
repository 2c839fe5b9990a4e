#include "core/regress/censored.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/indices.h"

namespace infill {
namespace {

constexpr int most_steps = 300;
constexpr double settled = 1e-4;  // the gain in log likelihood at which EM stops
// Past this many deviations the normal's tail would underflow, so an interval moves in to here.
constexpr double far = 25;
const double root_two_pi = std::sqrt(2 * std::acos(-1.0));

double density(double z) { return std::exp(-z * z / 2) / root_two_pi; }
double lower_tail(double z) { return std::erfc(-z / std::sqrt(2.0)) / 2; }

struct Truncated {
  double mean;
  double square;  // the mean of the square
  double log_mass;
};

// Of the standard normal between two limits.
Truncated truncated_moments(double lower, double upper) {
  if (lower + upper > 0) {
    const Truncated mirrored = truncated_moments(-upper, -lower);  // NOLINT(misc-no-recursion)
    return {-mirrored.mean, mirrored.square, mirrored.log_mass};
  }
  const double mass = lower_tail(upper) - lower_tail(lower);
  if (upper < -far || !(mass > 1e-12 * lower_tail(upper))) {
    return {upper, upper * upper, -upper * upper / 2 - far};
  }
  const auto moment = [](double z) { return std::isinf(z) ? 0 : z * density(z); };
  return {(density(lower) - density(upper)) / mass, 1 + (moment(lower) - moment(upper)) / mass,
          std::log(mass)};
}

Cholesky factorise(const DenseMatrix& design, const std::vector<double>& weights,
                   Context& context) {
  SymmetricMatrix products(design.columns);
  std::vector<double> weighted(design.rows);
  for (int first = 0; first < design.columns; ++first) {
    std::transform(weights.begin(), weights.end(), design.column(first), weighted.begin(),
                   std::multiplies<>());
    for (int second = 0; second <= first; ++second) {
      products.at(first, second) =
          inner_product(weighted.data(), design.column(second), design.rows);
    }
    if (first > 0) products.at(first, first) += 1;
  }
  return {products, first_numbers(design.columns), std::vector<double>(design.columns), context};
}

}  // namespace

CensoredFit fit_censored(const DenseMatrix& design, const Intervals& response, Context& context) {
  const Cholesky factor = factorise(design, response.weights, context);
  const double total = std::accumulate(response.weights.begin(), response.weights.end(), 0.0);
  CensoredFit fit{std::vector<double>(design.columns), 1, -HUGE_VAL};
  std::vector<double> means(design.rows);
  std::vector<double> expected(design.rows);  // each response, times its weight
  std::vector<double> right(design.columns);
  for (int step = 0; step < most_steps; ++step) {
    context.check();
    double log_likelihood = 0;
    double squares = 0;
    for (int row = 0; row < design.rows; ++row) {
      const double lower = (response.lower[row] - means[row]) / fit.deviation;
      const double upper = (response.upper[row] - means[row]) / fit.deviation;
      const Truncated own =
          response.lower[row] < response.upper[row]
              ? truncated_moments(lower, upper)
              : Truncated{lower, lower * lower,
                          -lower * lower / 2 - std::log(root_two_pi * fit.deviation)};
      expected[row] = response.weights[row] * (means[row] + fit.deviation * own.mean);
      squares += response.weights[row] * own.square;
      log_likelihood += response.weights[row] * own.log_mass;
    }
    if (std::abs(log_likelihood - fit.log_likelihood) < settled) break;
    fit.log_likelihood = log_likelihood;
    fit.deviation = std::max(fit.deviation * std::sqrt(squares / total), 1e-6);
    for (int column = 0; column < design.columns; ++column) {
      right[column] = inner_product(expected.data(), design.column(column), design.rows);
    }
    fit.coefficients = factor.solve(right);
    std::fill(means.begin(), means.end(), 0);
    for (int column = 0; column < design.columns; ++column) {
      add_scaled(design.column(column), fit.coefficients[column], design.rows, means.data());
    }
  }
  return fit;
}

}  // namespace infill
