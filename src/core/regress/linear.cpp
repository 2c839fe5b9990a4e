#include "core/regress/linear.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/indices.h"

namespace infill {
namespace {

constexpr double least_ridge = 1e-10;
// A pivot this small a share of its diagonal is what the least ridge left of an exact copy.
constexpr double copy_share = 100 * least_ridge;

bool varies(const SymmetricMatrix& products, int feature) {
  const double sum = products.at(feature, 0);
  const double squares = products.at(feature, feature);
  return squares - sum * sum / products.at(0, 0) > least_ridge * squares;
}

// Features go in reverse, so that the largest factor comes first and the intercept last.
Cholesky factorise(SymmetricMatrix& products, const Layout& layout, int response_term,
                   const LinearOptions& options, Context& context) {
  const int first = layout.offsets[response_term];
  const int last = first + layout.terms[response_term].width();
  std::vector<int> order;
  order.reserve(layout.width);
  std::vector<double> floor(layout.width);
  for (int feature = layout.width - 1; feature > 0; --feature) {
    if ((feature >= first && feature < last) || !varies(products, feature)) continue;
    order.push_back(feature);
    double& diagonal = products.at(feature, feature);
    floor[feature] = std::max(options.tolerance, least_ridge / 2) * diagonal;
    diagonal += std::max(options.ridge, least_ridge) * diagonal + options.penalty;
  }
  order.push_back(0);
  floor[0] = least_ridge / 2 * products.at(0, 0);
  return {products, std::move(order), floor, context};
}

}  // namespace

LinearFit::LinearFit(SymmetricMatrix products, const Layout& layout, int response_term,
                     const LinearOptions& options, Context& context)
    : width_(layout.width), factor_(factorise(products, layout, response_term, options, context)) {
  const double rows = products.at(0, 0);
  for (const int feature : factor_.order()) {
    const double size = feature < layout.dense ? products.at(feature, feature) : rows;
    identified_.push_back(factor_.pivot(static_cast<int>(identified_.size())) > copy_share * size);
  }
  const auto rank = std::count(identified_.begin(), identified_.end(), true);
  degrees_ = std::max(rows - static_cast<double>(rank), 1.0);

  const int first = layout.offsets[response_term];
  const int levels = layout.terms[response_term].levels;
  std::vector<double> scores(std::max(levels, 1), 1);
  if (levels > 0) std::iota(scores.begin(), scores.end(), 0.0);
  if (levels > 2 && options.quantify) scores = level_scores(products, first, levels, context);

  const std::vector<double> right = response_products(products, first, scores);
  estimate_ = factor_.solve(right);
  double squares = 0;
  for (int level = 0; level < static_cast<int>(scores.size()); ++level) {
    squares += scores[level] * scores[level] * products.at(first + level, first + level);
  }
  residual_squares_ = std::max(squares - inner_product(estimate_.data(), right.data(), width_), 0.);
}

// X'y, where y is the response's features weighted by `scores`.
std::vector<double> LinearFit::response_products(const SymmetricMatrix& products, int first,
                                                 const std::vector<double>& scores) const {
  std::vector<double> right(width_);
  for (const int feature : factor_.order()) {
    for (int level = 0; level < static_cast<int>(scores.size()); ++level) {
      right[feature] += products.at(feature, first + level) * scores[level];
    }
  }
  return right;
}

// The first canonical variate, by power iteration: each level's score becomes the mean prediction
// of its rows.
std::vector<double> LinearFit::level_scores(const SymmetricMatrix& products, int first, int levels,
                                            Context& context) const {
  constexpr int rounds = 30;
  const double rows = products.at(0, 0);
  std::vector<double> scores(levels);
  // Uneven steps, so that the start is not orthogonal to the answer in a balanced design.
  for (int level = 0; level < levels; ++level) scores[level] = std::sqrt(level);
  for (int round = 0; round < rounds; ++round) {
    context.check();
    const std::vector<double> fitted = factor_.solve(response_products(products, first, scores));
    std::vector<double> means(levels);
    double total = 0;
    double squares = 0;
    for (int level = 0; level < levels; ++level) {
      double sum = 0;
      for (const int feature : factor_.order()) {
        sum += products.at(first + level, feature) * fitted[feature];
      }
      means[level] = sum / std::max(products.at(first + level, 0), 1.0);
      total += sum;
      squares += sum * means[level];
    }
    const double variance = (squares - total * total / rows) / rows;
    if (!(variance > copy_share)) break;
    for (int level = 0; level < levels; ++level) {
      scores[level] = (means[level] - total / rows) / std::sqrt(variance);
    }
  }
  return scores;
}

double LinearFit::deviation() const { return std::sqrt(residual_squares_ / degrees_); }

double LinearFit::draw_deviation(Random& random) const {
  return std::sqrt(residual_squares_ / random.chi_square(degrees_));
}

std::vector<double> LinearFit::draw_coefficients(double deviation, Random& random) const {
  std::vector<double> noise(identified_.size());
  for (std::size_t position = 0; position < noise.size(); ++position) {
    if (identified_[position]) noise[position] = deviation * random.normal();
  }
  std::vector<double> coefficients = factor_.solve_upper(std::move(noise), width_);
  for (int feature = 0; feature < width_; ++feature) coefficients[feature] += estimate_[feature];
  return coefficients;
}

std::vector<double> solve_ridge(const double* x, int rows, int width, std::vector<double> right,
                                Context& context) {
  const auto column = [&](std::size_t index) { return x + index * rows; };
  SymmetricMatrix products(width);
  for (int first = 0; first < width; ++first) {
    context.check();
    for (int second = 0; second <= first; ++second) {
      products.at(first, second) = inner_product(column(first), column(second), rows);
    }
    products.at(first, first) += 1;
  }
  const Cholesky factor(products, first_numbers(width), std::vector<double>(width), context);
  for (auto side = right.begin(); side != right.end(); side += width) {
    std::copy_n(factor.solve({side, side + width}).begin(), width, side);
  }
  return right;
}

}  // namespace infill
