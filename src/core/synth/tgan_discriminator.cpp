#include <algorithm>
#include <cmath>

#include "core/nn/operations.h"
#include "core/synth/tgan.h"

namespace infill {

TganDiscriminator::TganDiscriminator(int features, const GanOptions& options, Random& random,
                                     Context& context)
    : network(context),
      context_(context),
      dropout_(options.dropout),
      logits_(1, options.batch_size) {
  const int projections = options.minibatch_kernels * options.minibatch_kernels;
  int inputs = features;
  for (const int width : options.critic_widths) {
    const Matrix projected(projections, options.batch_size);
    const Matrix blank(width + options.minibatch_kernels, options.batch_size);
    layers_.push_back({add_dense(network.parameters, inputs, width, random),
                       add_dense(network.parameters, width, projections, random),
                       add_batch_norm(network.parameters, blank.rows, false), projected, projected,
                       blank, blank, blank, blank});
    inputs = blank.rows;
  }
  output_ = add_dense(network.parameters, inputs, 1, random);
  network.allocate_gradients();
}

double TganDiscriminator::pass(MatrixView rows, float label, float weight, Random& random,
                               MatrixView row_gradient) {
  forward(rows, random);
  double total = 0;
  for (int member = 0; member < rows.columns; ++member) {
    const float logit = logits_.data[member];
    total += std::max(logit, 0.0F) + std::log1p(std::exp(-std::abs(logit))) - label * logit;
    logits_.data[member] = weight * (1 / (1 + std::exp(-logit)) - label) / rows.columns;
  }
  backward(rows, row_gradient);
  return weight * total / rows.columns;
}

void TganDiscriminator::forward(MatrixView input, Random& random) {
  for (const Layer& layer : layers_) {
    network.forward(layer.dense, input, layer.own(layer.sums));
    network.forward(layer.projection, layer.own(layer.sums), layer.projected);
    crowding_forward(layer.projected, layer.crowding(layer.sums), context_);
    layer.norm.measure(network, layer.sums);
    layer.norm.forward(network, layer.sums, layer.outputs);
    leak_and_drop(dropout_, random, layer.outputs, layer.slopes);
    input = layer.outputs;
  }
  network.forward(output_, input, logits_);
}

void TganDiscriminator::backward(MatrixView rows, MatrixView row_gradient) {
  const bool learns = row_gradient.rows == 0;
  const auto learn = [&](const Dense& dense, MatrixView input, MatrixView gradient) {
    if (learns) network.backward(dense, input, gradient);
  };
  learn(output_, layers_.back().outputs, logits_);
  network.set_input_gradient(output_, logits_, layers_.back().gradient);
  for (int index = static_cast<int>(layers_.size()) - 1; index >= 0; --index) {
    const Layer& layer = layers_[index];
    const MatrixView own = layer.own(layer.gradient);
    multiply_each(layer.slopes, layer.gradient);
    layer.norm.backward(network, layer.sums, layer.gradient);
    // Batch normalisation always adds its gradients, which this pass must not leave behind.
    if (!learns) std::fill_n(&network.gradients[layer.norm.offset], 2 * layer.norm.size, 0.0F);
    crowding_backward(layer.projected, layer.crowding(layer.gradient), layer.projected_gradient,
                      context_);
    learn(layer.projection, layer.own(layer.sums), layer.projected_gradient);
    network.add_input_gradient(layer.projection, layer.projected_gradient, own);
    learn(layer.dense, index > 0 ? layers_[index - 1].outputs : rows, own);
    network.set_input_gradient(layer.dense, own,
                               index > 0 ? layers_[index - 1].gradient : row_gradient);
  }
}

}  // namespace infill
