#include "core/linalg/decompositions.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>

namespace infill {
namespace {

// Products take the vector kernels, which are quicker than Eigen's at R's default flags and spare
// compiling them.
Eigen::MatrixXd times(const DenseMatrix& matrix, const Eigen::MatrixXd& right) {
  Eigen::MatrixXd product = Eigen::MatrixXd::Zero(matrix.rows, right.cols());
  for (int inner = 0; inner < matrix.columns; ++inner) {
    for (int column = 0; column < right.cols(); ++column) {
      add_scaled(matrix.column(inner), right(inner, column), matrix.rows, &product(0, column));
    }
  }
  return product;
}

Eigen::MatrixXd transpose_times(const DenseMatrix& matrix, const Eigen::MatrixXd& right) {
  Eigen::MatrixXd product(matrix.columns, right.cols());
  for (int row = 0; row < matrix.columns; ++row) {
    for (int column = 0; column < right.cols(); ++column) {
      product(row, column) = inner_product(matrix.column(row), &right(0, column), matrix.rows);
    }
  }
  return product;
}

// The combinations of the columns of `basis` that make those of `image` orthogonal, the longest
// first, each scaled to length 1.
Eigen::MatrixXd rotated(const Eigen::MatrixXd& basis, const Eigen::MatrixXd& image) {
  const Eigen::MatrixXd gram = image.transpose().lazyProduct(image);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(gram);
  Eigen::MatrixXd result = basis.lazyProduct(solver.eigenvectors());
  result.rowwise().reverseInPlace();
  for (int column = 0; column < result.cols(); ++column) {
    // A direction that the table lacks would be rounding error.
    const bool lacking = solver.eigenvalues().reverse()[column] <= 1e-14 * gram.trace();
    result.col(column) *= lacking ? 0 : 1 / result.col(column).norm();
  }
  return result;
}

}  // namespace

double solve_positive(const SymmetricMatrix& matrix, const std::vector<int>& order,
                      DenseMatrix& right) {
  Eigen::MatrixXd part(right.rows, right.rows);
  for (int row = 0; row < right.rows; ++row) {
    for (int column = 0; column <= row; ++column) {
      part(row, column) = matrix.at(order[row], order[column]);
    }
  }
  const Eigen::LDLT<Eigen::MatrixXd> factor(part);
  for (int column = 0; column < right.columns; ++column) {
    Eigen::Map<Eigen::VectorXd> own(right.column(column), right.rows);
    factor.solveInPlace(own);
  }
  return factor.vectorD().array().abs().log().sum();
}

DenseMatrix leading_axes(const DenseMatrix& matrix, int count, Random random, Context& context) {
  constexpr int spare_axes = 8;  // they speed up the convergence of the others
  constexpr int rounds = 10;
  Eigen::MatrixXd basis(matrix.columns, std::min(matrix.columns, count + spare_axes));
  std::generate_n(basis.data(), basis.size(), [&] { return random.uniform() - 0.5; });
  for (int round = 0; round < rounds; ++round) {
    context.check();
    const Eigen::MatrixXd image = transpose_times(matrix, times(matrix, basis));
    basis = rotated(image, image);
  }
  basis = rotated(basis, times(matrix, basis));
  DenseMatrix axes(matrix.columns, count);
  std::copy_n(basis.data(), std::min<std::size_t>(basis.size(), axes.values.size()),
              axes.values.begin());
  return axes;
}

}  // namespace infill
