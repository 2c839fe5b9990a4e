#pragma once

#include <array>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/transport/assignment.h"

// The transport cost between two batches of equally many points, and its gradient.
namespace infill {

enum class Cost { euclidean, squared };
enum class Solver { assignment, simplex, sinkhorn };

struct LossOptions {
  Cost cost = Cost::euclidean;
  Solver solver = Solver::assignment;
  float epsilon = 1;  // Sinkhorn's regularisation
};

// The gradient of a pair's cost is this times their difference. A pair at one place has none.
inline float cost_slope(Cost kind, float cost) {
  if (kind == Cost::squared) return 2;
  return cost > 0 ? 1 / cost : 0;
}

// costs(i, j) is the cost from point i of `from` to point j of `to`. False if one is not a number
// or too large to solve with.
bool find_costs(MatrixView from, MatrixView to, Cost cost, MatrixView costs);

// The Sinkhorn divergence for the squared cost: OT(x, y) - OT(x, x) / 2 - OT(y, y) / 2, each
// regularised by entropy.
class SinkhornLoss {
 public:
  explicit SinkhornLoss(float epsilon) : epsilon_(epsilon) {}

  double evaluate(const std::array<Matrix, 2>& points, std::array<Matrix, 2>& gradients,
                  Context& context);

 private:
  void update_potentials(float epsilon, float share);

  float epsilon_;
  // Entry 2 * side + other is about the points of `side`, which lie along the rows, being moved
  // to those of `other`.
  std::array<Matrix, 4> costs_;
  Matrix potentials_;
  Matrix updated_;
  Matrix weights_;
};

class BatchLoss {
 public:
  BatchLoss(LossOptions options, int features, int most_points);

  // The batches are the `count` columns of `points` from column 0 and from column `second`; they
  // may overlap. Gives the summed cost of the matched pairs and adds its gradient, with the plan
  // held fixed. NaN if the points are too far apart to solve for.
  double add_gradient(MatrixView points, int count, int second, MatrixView gradient,
                      Context& context);

 private:
  double match_exactly(Context& context);
  void solve_by_simplex(Context& context);

  LossOptions options_;
  std::array<Matrix, 2> points_;
  std::array<Matrix, 2> gradients_;
  Assignment assignment_;
  SinkhornLoss sinkhorn_;
};

}  // namespace infill
