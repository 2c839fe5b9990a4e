#include "core/draws/swept_matrix.h"

#include <cmath>

namespace infill {

SweptMatrix::SweptMatrix(const Design& design, int swept, Context& context)
    : size_(design.width), cells_(static_cast<std::size_t>(size_) * size_), swept_(size_) {
  SymmetricMatrix products(size_);
  add_cross_products(design, std::vector<double>(design.rows, 1).data(), products, context);
  // Keeps the pivots of copies, and the residual squares of an exact relation, above rounding.
  const double ridge = 1e-6 * design.rows;
  for (int first = 0; first < size_; ++first) {
    for (int second = 0; second < size_; ++second) {
      cells_[first * size_ + second] = products.at(first, second) + (first == second ? ridge : 0);
    }
  }
  for (int feature = 0; feature < swept; ++feature) toggle(feature);
}

void SweptMatrix::toggle(int feature) {
  double* own = &cells_[feature * size_];
  const double pivot = own[feature];
  for (int other = 0; other < size_; ++other) {
    if (other != feature) add_scaled(own, -own[other] / pivot, size_, &cells_[other * size_]);
  }
  for (int other = 0; other < size_; ++other) {
    cells_[other * size_ + feature] = own[other] /= std::abs(pivot);
  }
  own[feature] = -1 / pivot;
  swept_[feature] = !swept_[feature];
}

double SweptMatrix::after_swap(int response, int leaving, int entering) const {
  const auto without = [&](int first, int second) {
    return at(first, second) - at(first, leaving) * at(second, leaving) / at(leaving, leaving);
  };
  const double product = without(response, entering);
  return without(response, response) - product * product / without(entering, entering);
}

std::vector<double> SweptMatrix::residual_of(int feature) const {
  std::vector<double> coefficients(size_);
  for (int other = 0; other < size_; ++other) {
    if (swept_[other]) coefficients[other] = -at(other, feature);
  }
  coefficients[feature] = 1;
  return coefficients;
}

}  // namespace infill
