#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/base/aligned.h"
#include "core/base/context.h"

// The dense algebra of the hot loops, in double precision.
namespace infill {

// Only the lower triangle is read. Rows and columns are padded, so kernels may write whole tiles.
class SymmetricMatrix {
 public:
  explicit SymmetricMatrix(int size)
      : pitch_((size + double_block - 1) / double_block * double_block), cells_(pitch_ * pitch_) {}

  double* row(int index) { return &cells_[index * pitch_]; }
  double& at(int first, int second) { return cells_[position(first, second)]; }
  double at(int first, int second) const { return cells_[position(first, second)]; }

 private:
  std::size_t position(int first, int second) const {
    return std::max(first, second) * pitch_ + std::min(first, second);
  }

  std::size_t pitch_;
  AlignedVector<double> cells_;
};

double inner_product(const double* first, const double* second, int count);

// target += weight * source
void add_scaled(const double* source, double weight, int count, double* target);

// L L' = the rows and columns `order` of a matrix. Leading zeros of each row are skipped, so the
// dummies of a factor that comes first cost next to nothing. Vectors are indexed as the matrix
// is, and are zero outside `order`.
class Cholesky {
 public:
  // A feature whose pivot is not above its `floor` is left out.
  Cholesky(const SymmetricMatrix& matrix, std::vector<int> order, const std::vector<double>& floor,
           Context& context);

  const std::vector<int>& order() const { return order_; }
  // What is left of the diagonal once the earlier features are accounted for; 0 if left out.
  double pivot(int position) const;

  std::vector<double> solve(const std::vector<double>& right) const;
  // Solves L' x = z, where z goes by position. Standard normal z gives x the inverse covariance.
  std::vector<double> solve_upper(std::vector<double> right, std::size_t size) const;

 private:
  std::vector<int> order_;
  std::vector<int> starts_;          // the first column that each row of L holds
  std::vector<std::size_t> places_;  // where each row begins in `lower_`
  std::vector<double> lower_;
  std::vector<double> inverse_diagonal_;
};

}  // namespace infill
