#include "core/transport/batch_loss.h"

#include <algorithm>
#include <limits>

#include "core/simd/multiply.h"
#include "core/transport/transport.h"

#define INFILL_KERNELS "core/transport/batch_loss_kernels.h"
#include "core/simd/for_each_target.h"

namespace infill {
namespace {

constexpr double unsolvable = std::numeric_limits<double>::quiet_NaN();

}  // namespace

bool find_costs(MatrixView from, MatrixView to, Cost cost, MatrixView costs) {
  return INFILL_DISPATCH(pair_costs)(from, to, cost == Cost::euclidean, costs) <
         Assignment::highest_cost;
}

// Moves all four potentials at once by `share` of the way to their soft minima.
void SinkhornLoss::update_potentials(float epsilon, float share) {
  for (int pair = 0; pair < 4; ++pair) {
    const float* opposite = potentials_.row(pair % 2 * 2 + pair / 2);
    INFILL_DISPATCH(soft_minima)(costs_[pair], opposite, epsilon, weights_, updated_.row(pair));
  }
  for (int pair = 0; pair < 4; ++pair) {
    for (int point = 0; point < potentials_.columns; ++point) {
      float& potential = potentials_.at(pair, point);
      potential += share * (updated_.at(pair, point) - potential);
    }
  }
}

double SinkhornLoss::evaluate(const std::array<Matrix, 2>& points, std::array<Matrix, 2>& gradients,
                              Context& context) {
  const int count = points[0].columns;
  if (weights_.rows != count) {
    costs_.fill(weights_ = Matrix(count, count));
    potentials_ = updated_ = Matrix(4, count);
  }
  for (int pair = 0; pair < 4; ++pair) {
    if (!find_costs(points[pair % 2], points[pair / 2], Cost::squared, costs_[pair])) {
      return unsolvable;
    }
  }
  // Cooling from the scale of the points converges in a fixed number of updates.
  const float* some_costs = costs_[1].row(0);
  const float hottest = 2 * *std::max_element(some_costs, some_costs + count);
  potentials_.fill(0);
  for (float epsilon = hottest; epsilon > epsilon_; epsilon *= 0.7F) {
    context.check();
    update_potentials(epsilon, 0.5F);
  }
  for (int update = 0; update < 6; ++update) update_potentials(epsilon_, 0.5F);

  // A point's gradient is twice its mean destination in its own batch less that in the other.
  double total = 0;
  for (Matrix& gradient : gradients) gradient.fill(0);
  for (int pair = 0; pair < 4; ++pair) {
    const int side = pair / 2;
    const int other = pair % 2;
    const float sign = side == other ? -1 : 1;
    float* potential = updated_.row(pair);
    const float* opposite = potentials_.row(2 * other + side);
    INFILL_DISPATCH(soft_minima)(costs_[pair], opposite, epsilon_, weights_, potential);
    INFILL_DISPATCH(scale_columns_to)(-2 * sign, weights_);
    multiply_add({points[other].data, points[other].stride}, weights_, gradients[side]);
    for (int point = 0; point < count; ++point) total += sign * potential[point];
  }
  return total;
}

BatchLoss::BatchLoss(LossOptions options, int features, int most_points)
    : options_(options), sinkhorn_(options.epsilon) {
  points_.fill(Matrix(features, most_points));
  gradients_ = points_;
}

double BatchLoss::add_gradient(MatrixView points, int count, int second, MatrixView gradient,
                               Context& context) {
  if (count == 0) return 0;
  for (int side = 0; side < 2; ++side) {
    points_[side].columns = gradients_[side].columns = count;
    points_[side].copy_from({points.data + side * second, points.rows, count, points.stride});
  }
  const double total = options_.solver == Solver::sinkhorn
                           ? sinkhorn_.evaluate(points_, gradients_, context)
                           : match_exactly(context);
  for (int side = 0; side < 2; ++side) {
    for (int row = 0; row < points.rows; ++row) {
      INFILL_DISPATCH(add_values)
      (gradients_[side].row(row), count, gradient.row(row) + side * second);
    }
  }
  return total;
}

double BatchLoss::match_exactly(Context& context) {
  const int count = points_[0].columns;
  assignment_.resize(count);
  const MatrixView costs{assignment_.costs.data(), count, count, assignment_.stride};
  if (!find_costs(points_[0], points_[1], options_.cost, costs)) return unsolvable;
  if (options_.solver == Solver::simplex) {
    solve_by_simplex(context);
  } else {
    solve_assignment(assignment_, context);
  }
  const int* partners = assignment_.column_of.data();
  double total = 0;
  std::vector<float> slopes(count);
  for (int point = 0; point < count; ++point) {
    const float cost = costs.at(point, partners[point]);
    total += cost;
    slopes[point] = cost_slope(options_.cost, cost);
  }
  for (int feature = 0; feature < points_[0].rows; ++feature) {
    for (int point = 0; point < count; ++point) {
      const float gap = points_[0].at(feature, point) - points_[1].at(feature, partners[point]);
      gradients_[0].at(feature, point) = gap * slopes[point];
      gradients_[1].at(feature, partners[point]) = -gap * slopes[point];
    }
  }
  return total;
}

// With equal weights, every plan of the simplex method is an assignment.
void BatchLoss::solve_by_simplex(Context& context) {
  const int count = assignment_.size;
  std::vector<double> costs;
  for (int row = 0; row < count; ++row) {
    costs.insert(costs.end(), assignment_.row(row), assignment_.row(row) + count);
  }
  for (const Move& move : simplex_plan({costs.data(), count, count}, {}, {}, context)) {
    assignment_.column_of[move.row] = move.column;
  }
}

}  // namespace infill
