#include "core/nn/layers.h"

#include <algorithm>

#define INFILL_KERNELS "core/nn/layer_kernels.h"
#include "core/simd/for_each_target.h"

namespace infill {
namespace {

// Calls body(group, its first feature, its features), on threads if the groups are large.
template <typename Body>
void for_each_group(MatrixView features, int groups, Context& context, const Body& body) {
  constexpr double least_work = 1e6;
  const int size = features.rows / groups;
  const double work = static_cast<double>(features.rows) * features.columns * features.columns;
  const int tasks = work < least_work ? 1 : groups;
  context.parallel_for(tasks, [&](int task, int /*worker*/) {
    for (int group = task; group < groups; group += tasks) body(group, group * size, size);
  });
}

}  // namespace

BatchNorm add_batch_norm(Parameters& parameters, int size, bool learns_scale) {
  const BatchNorm layer{size, add_parameters(parameters, 4 * size), learns_scale};
  std::fill_n(&parameters[layer.offset], size, 1.0F);
  return layer;
}

void BatchNorm::measure(Network& network, MatrixView input) const {
  float* means = &network.parameters[offset + 2 * size];
  INFILL_DISPATCH(row_moments)(input, means, means + size);
}

void BatchNorm::forward(const Network& network, MatrixView input, MatrixView output) const {
  INFILL_DISPATCH(normalise)(*this, &network.parameters[offset], input, output);
}

void BatchNorm::backward(Network& network, MatrixView input, MatrixView gradient) const {
  const auto kernel = INFILL_DISPATCH(chain_normalise);
  kernel(*this, &network.parameters[offset], input, gradient, &network.gradients[offset]);
}

void lstm_forward(const LstmStep& step, MatrixView hidden) {
  INFILL_DISPATCH(advance_cell)(step, hidden);
}

void lstm_backward(const LstmStep& step, MatrixView hidden_gradient, MatrixView cell_gradient) {
  INFILL_DISPATCH(chain_cell)(step, hidden_gradient, cell_gradient);
}

void crowding_forward(MatrixView features, MatrixView crowding, Context& context) {
  for_each_group(features, crowding.rows, context, [&](int group, int first, int size) {
    INFILL_DISPATCH(sum_closeness)(features.row_range(first, size), crowding.row(group));
  });
}

void crowding_backward(MatrixView features, MatrixView crowding_gradient,
                       MatrixView feature_gradient, Context& context) {
  for_each_group(features, crowding_gradient.rows, context, [&](int group, int first, int size) {
    const auto kernel = INFILL_DISPATCH(chain_closeness);
    kernel(features.row_range(first, size), crowding_gradient.row(group),
           feature_gradient.row_range(first, size));
  });
}

}  // namespace infill
