#include "core/nn/flow.h"

#include "core/nn/operations.h"

#define INFILL_KERNELS "core/nn/flow_kernels.h"
#include "core/simd/for_each_target.h"

namespace infill {
namespace {

// The first half has features / 2, with a tie rounded to even, as in the method's original code.
int half_size(int features, int index) {
  const int first = features / 2 + static_cast<int>(features % 4 == 3);
  return index % 2 == 0 ? first : features - first;
}

}  // namespace

Flow::Flow(FlowShape flow_shape, Random random) : shape(flow_shape) {
  if (shape.features < 2) shape.blocks = 0;
  couplings.resize(2 * shape.blocks);
  for (int index = 0; index < 2 * shape.blocks; ++index) {
    Coupling& coupling = couplings[index];
    const int inputs = half_size(shape.features, index + 1);
    coupling.first = add_dense(parameters, inputs, 2 * shape.hidden, random);
    for (int network = 0; network < 2; ++network) {
      coupling.middle[network] = add_dense(parameters, shape.hidden, shape.hidden, random);
      coupling.last[network] = add_dense(parameters, shape.hidden, shape.features - inputs, random);
    }
  }
}

MatrixView Flow::half(MatrixView values, int index) const {
  return values.row_range(index % 2 * half_size(shape.features, 0),
                          half_size(shape.features, index));
}

FlowPass::FlowPass(const Flow& flow, int most_columns)
    : flow_(flow),
      first_gradient_(2 * flow.shape.hidden, most_columns),
      middle_gradient_(first_gradient_) {
  const int count = static_cast<int>(flow.couplings.size());
  for (int index = 0; index < count + 2; ++index) {
    const Matrix half(half_size(flow.shape.features, index), most_columns);
    halves_.push_back(half);
    if (index < count) kept_.push_back({first_gradient_, first_gradient_, half, half});
  }
}

MatrixView FlowPass::network_rows(MatrixView values, int network) const {
  return used(values).row_range(network * flow_.shape.hidden, flow_.shape.hidden);
}

void FlowPass::run_networks(int index, MatrixView source, MatrixView shift) {
  const Coupling& coupling = flow_.couplings[index];
  const Kept& kept = kept_[index];
  coupling.first.forward(flow_.parameters, source, used(kept.first));
  activate(Activation::selu, used(kept.first));
  for (int network = 0; network < 2; ++network) {
    const MatrixView middle = network_rows(kept.middle, network);
    coupling.middle[network].forward(flow_.parameters, network_rows(kept.first, network), middle);
    activate(Activation::selu, middle);
    coupling.last[network].forward(flow_.parameters, middle,
                                   network == 0 ? used(kept.scale) : shift);
  }
}

void FlowPass::forward(MatrixView values) {
  columns_ = values.columns;
  const int count = static_cast<int>(kept_.size());
  for (int side = 0; side < 2; ++side) used(halves_[side]).copy_from(flow_.half(values, side));
  for (int index = 0; index < count; ++index) {
    const MatrixView result = used(halves_[index + 2]);
    run_networks(index, used(halves_[index + 1]), result);
    INFILL_DISPATCH(add_scaled)(halves_[index], kept_[index].scale, kept_[index].factor, result);
  }
  for (int side = 0; side < 2; ++side) flow_.half(values, side).copy_from(halves_[count + side]);
}

void FlowPass::backward(MatrixView gradient, Parameters* parameter_gradients) {
  const Parameters& parameters = flow_.parameters;
  const auto learn = [&](const Dense& layer, MatrixView input, MatrixView output_gradient) {
    if (parameter_gradients == nullptr) return;
    layer.add_parameter_gradients(input, output_gradient, *parameter_gradients);
  };
  const auto step_back = [&](const Dense& layer, MatrixView input, MatrixView output_gradient,
                             MatrixView input_gradient) {
    learn(layer, input, output_gradient);
    layer.set_input_gradient(parameters, output_gradient, input_gradient);
    chain_activation(Activation::selu, input, input_gradient);
  };
  for (int index = static_cast<int>(kept_.size()) - 1; index >= 0; --index) {
    const Coupling& coupling = flow_.couplings[index];
    const Kept& kept = kept_[index];
    const auto network_back = [&](int network, MatrixView output_gradient) {
      const MatrixView middle = network_rows(middle_gradient_, network);
      step_back(coupling.last[network], network_rows(kept.middle, network), output_gradient,
                middle);
      step_back(coupling.middle[network], network_rows(kept.first, network), middle,
                network_rows(first_gradient_, network));
    };
    const MatrixView half_gradient = flow_.half(gradient, index);
    network_back(1, half_gradient);
    INFILL_DISPATCH(chain_scaled)(halves_[index], kept.factor, kept.scale, half_gradient);
    network_back(0, used(kept.scale));
    learn(coupling.first, used(halves_[index + 1]), used(first_gradient_));
    coupling.first.add_input_gradient(parameters, used(first_gradient_),
                                      flow_.half(gradient, index + 1));
  }
}

}  // namespace infill
