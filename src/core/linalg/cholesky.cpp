#include "core/linalg/cholesky.h"

#include <cmath>
#include <utility>

#define INFILL_KERNELS "core/linalg/cholesky_kernels.h"
#include "core/simd/for_each_target.h"

namespace infill {

double inner_product(const double* first, const double* second, int count) {
  return INFILL_DISPATCH(inner_product)(first, second, count);
}

void add_scaled(const double* source, double weight, int count, double* target) {
  INFILL_DISPATCH(add_scaled)(source, weight, count, target);
}

Cholesky::Cholesky(const SymmetricMatrix& matrix, std::vector<int> order,
                   const std::vector<double>& floor, Context& context)
    : order_(std::move(order)),
      starts_(order_.size()),
      places_(order_.size() + 1),
      inverse_diagonal_(order_.size()) {
  const auto size = static_cast<int>(order_.size());
  for (int row = 0; row < size; ++row) {
    int& start = starts_[row];
    while (start < row && matrix.at(order_[row], order_[start]) == 0) ++start;
    places_[row + 1] = places_[row] + (row - start);
  }
  lower_.resize(places_.back());
  const auto solve_lower = INFILL_DISPATCH(solve_lower);
  for (int row = 0; row < size; ++row) {
    if (row % 32 == 31) context.check();
    const int feature = order_[row];
    const int start = starts_[row];
    double* values = lower_.data() + places_[row];
    for (int column = start; column < row; ++column) {
      values[column - start] = matrix.at(feature, order_[column]);
    }
    solve_lower(lower_.data(), places_.data(), starts_.data(), inverse_diagonal_.data(), start, row,
                values);
    const double pivot = matrix.at(feature, feature) - inner_product(values, values, row - start);
    inverse_diagonal_[row] = pivot > floor[feature] ? 1 / std::sqrt(pivot) : 0;
  }
}

double Cholesky::pivot(int position) const {
  const double inverse = inverse_diagonal_[position];
  return inverse > 0 ? 1 / (inverse * inverse) : 0;
}

std::vector<double> Cholesky::solve(const std::vector<double>& right) const {
  std::vector<double> values(order_.size());
  for (std::size_t row = 0; row < order_.size(); ++row) values[row] = right[order_[row]];
  const auto solve_lower = INFILL_DISPATCH(solve_lower);
  solve_lower(lower_.data(), places_.data(), starts_.data(), inverse_diagonal_.data(), 0,
              static_cast<int>(order_.size()), values.data());
  return solve_upper(std::move(values), right.size());
}

std::vector<double> Cholesky::solve_upper(std::vector<double> right, std::size_t size) const {
  std::vector<double> solution(size);
  const auto add_scaled = INFILL_DISPATCH(add_scaled);
  for (int row = static_cast<int>(order_.size()) - 1; row >= 0; --row) {
    const double value = right[row] * inverse_diagonal_[row];
    solution[order_[row]] = value;
    add_scaled(lower_.data() + places_[row], -value, row - starts_[row], &right[starts_[row]]);
  }
  return solution;
}

}  // namespace infill
