// The loss that distribution matching lowers, and its gradients through the flow.

#include <algorithm>
#include <cmath>

#include "core/nn/flow.h"
#include "core/nn/operations.h"
#include "core/transport/batch_loss.h"
#include "core/transport/transport.h"
#include "helpers.h"

namespace infill::test {
namespace {

// Large beside the costs, so that Sinkhorn's few updates converge and its gradient is exact.
constexpr float epsilon = 80;
constexpr LossOptions by_assignment{Cost::euclidean, Solver::assignment, epsilon};
constexpr LossOptions by_simplex{Cost::euclidean, Solver::simplex, epsilon};
constexpr LossOptions by_squares{Cost::squared, Solver::assignment, epsilon};
constexpr LossOptions by_sinkhorn{Cost::squared, Solver::sinkhorn, epsilon};

struct Pass {
  double loss;
  Values point_gradient, parameter_gradient;
};

// The loss between the two halves of `points`, under a new flow whose parameters are shifted.
Pass matching_pass(MatrixView given, const LossOptions& options, int blocks,
                   const Values& shift = {}) {
  Context context = with_threads(1);
  const Matrix points(given.rows, given.columns);
  points.copy_from(given);
  Flow flow({points.rows, blocks, 5}, Random(1));
  add_to(flow.parameters, shift);
  FlowPass pass(flow, points.columns);
  pass.forward(points);
  const int half = points.columns / 2;
  const Matrix gradient(points.rows, points.columns);
  const double loss =
      BatchLoss(options, points.rows, half).add_gradient(points, half, half, gradient, context);
  Parameters gradients(flow.parameters.size());
  pass.backward(gradient, &gradients);
  return {loss, values_of(gradient), values_of(gradients, gradients.size())};
}

// The error of slopes along random directions, relative to the size of the gradient's elements.
// The median passes over the few that cross a kink, where the plan changes or a SELU switches
// sides.
double slope_error(const Loss& loss, const Values& point, const Values& gradient, Random& random) {
  const int size = static_cast<int>(point.size());
  Values errors = generate(15, [&](int) {
    const Values normal = normal_values(size, random);
    const Values direction = plus(Values(size), normal, 1 / std::sqrt(dot(normal, normal)));
    return std::abs(central_difference(loss, point, direction, 3e-3) - dot(gradient, direction));
  });
  std::sort(errors.begin(), errors.end());
  return errors[errors.size() / 2] / std::sqrt(dot(gradient, gradient) / size);
}

// Undoes one coupling, by the equation in flow.h.
void undo_coupling(const Flow& flow, int index, MatrixView values) {
  const Coupling& coupling = flow.couplings[index];
  const int hidden = flow.shape.hidden;
  const MatrixView half = flow.half(values, index);
  const Matrix first(2 * hidden, values.columns), middle(hidden, values.columns);
  const Matrix scale(half.rows, values.columns), shift(half.rows, values.columns);
  coupling.first.forward(flow.parameters, flow.half(values, index + 1), first);
  activate(Activation::selu, first);
  for (const int network : {0, 1}) {
    coupling.middle[network].forward(flow.parameters, first.row_range(network * hidden, hidden),
                                     middle);
    activate(Activation::selu, middle);
    coupling.last[network].forward(flow.parameters, middle, network == 0 ? scale : shift);
  }
  for (int row = 0; row < half.rows; ++row) {
    for (int column = 0; column < half.columns; ++column) {
      half.at(row, column) -= shift.at(row, column);
      half.at(row, column) /= std::exp(1.272F * std::atan(scale.at(row, column)));
    }
  }
}

TEST("a flow is invertible") {
  Random random(3);
  for (const int width : {2, 3, 9}) {
    const Flow flow({width, 3, 5}, Random(1));
    const Values points = normal_values(70 * width, random);
    const Matrix mapped = as_matrix(points, width);
    FlowPass(flow, mapped.columns).forward(mapped);
    CHECK(relative_error(values_of(mapped), points) > 0.1);
    for (int index = 2 * flow.shape.blocks - 1; index >= 0; --index)
      undo_coupling(flow, index, mapped);
    CHECK_BELOW(relative_error(values_of(mapped), points), 1e-4);
  }
}

TEST("gradients of the cells and of the flow match finite differences") {
  Random random(1);
  int index = 0;
  for (const LossOptions& options : {by_assignment, by_simplex, by_squares, by_sinkhorn}) {
    for (const int width : {2, 7}) {
      name_case("case " + std::to_string(++index));
      const Values points = normal_values(18 * width, random);
      const Pass pass = matching_pass(as_matrix(points, width), options, 2);
      const Loss by_points = [&](const Values& moved) {
        return matching_pass(as_matrix(moved, width), options, 2).loss;
      };
      const Loss by_shift = [&](const Values& shift) {
        return matching_pass(as_matrix(points, width), options, 2, shift).loss;
      };
      const Values no_shift(pass.parameter_gradient.size());
      CHECK_BELOW(slope_error(by_points, points, pass.point_gradient, random), 0.02);
      CHECK_BELOW(slope_error(by_shift, no_shift, pass.parameter_gradient, random), 0.02);
    }
  }
}

TEST("a batch of many vectors has finite gradients, which are the baseline's") {
  Random random(4);
  const Matrix points = as_matrix(normal_values(150 * 11, random), 11);
  for (const LossOptions& options : {by_assignment, by_sinkhorn}) {
    const Pass pass = matching_pass(points, options, 2);
    CHECK_BELOW(error_from_baseline({pass.loss}), 1e-3);
    CHECK_BELOW(error_from_baseline(pass.point_gradient), 1e-3);
    CHECK_BELOW(error_from_baseline(pass.parameter_gradient), 1e-3);
  }
}

// Two batches of this shape, each given feature after feature.
constexpr int features = 3;
constexpr int batch = 100;

Matrix side_by_side(const Values& first, const Values& second) {
  Matrix points(features, 2 * batch);
  for (int cell = 0; cell < features * batch; ++cell) {
    points.at(cell / batch, cell % batch) = static_cast<float>(first[cell]);
    points.at(cell / batch, batch + cell % batch) = static_cast<float>(second[cell]);
  }
  return points;
}

double wasserstein(const Values& first, const Values& second) {
  Context context = with_threads(1);
  Values distances(batch * batch);
  powered_distances({first.data(), features, batch}, {second.data(), features, batch}, 1,
                    distances.data(), context);
  const DoubleMatrix costs{distances.data(), batch, batch};
  double total = 0;
  for (const Move& move : assignment_plan(costs, context)) {
    total += move.mass * costs.row(move.row)[move.column];
  }
  return total;
}

TEST("without a flow the loss is the transport cost, and is flat between equal batches") {
  Random random(2);
  const Values x = normal_values(features * batch, random);
  const Values y = generate(features * batch, [&](int) { return random.gamma(1); });
  const Values reversed = generate(features * batch, [&](int cell) {
    return x[cell / batch * batch + (batch - 1 - cell % batch)];
  });
  for (const LossOptions& options : {by_assignment, by_simplex}) {
    const double mean_cost = matching_pass(side_by_side(x, y), options, 0).loss / batch;
    CHECK_BELOW(relative_error({mean_cost}, {wasserstein(x, y)}), 1e-5);
    const Pass flat = matching_pass(side_by_side(x, reversed), options, 0);
    CHECK(flat.point_gradient == Values(2 * features * batch));
  }
}

TEST("the Sinkhorn divergence of a shift is its squared length") {
  Random random(2);
  const Values x = normal_values(features * batch, random);
  const Matrix points = side_by_side(x, plus(x, Values(x.size(), 0.5)));
  const double divergence = matching_pass(points, by_sinkhorn, 0).loss / batch;
  CHECK_BELOW(relative_error({divergence}, {features * 0.5 * 0.5}), 0.02);
}

}  // namespace
}  // namespace infill::test
