#include <cmath>

#include "core/nn/operations.h"
#include "core/synth/tgan.h"

namespace infill {
namespace {

// Weights of variance 2 / inputs, so that the noise still shows after many steps, and no bias.
Dense add_wide_dense(Parameters& parameters, int inputs, int outputs, Random& random) {
  const Dense layer = add_dense(parameters, inputs, outputs, random);
  for (std::size_t index = layer.offset; index < layer.bias_offset() + outputs; ++index) {
    parameters[index] *= index < layer.bias_offset() ? std::sqrt(6.0F) : 0;
  }
  return layer;
}

}  // namespace

TganGenerator::TganGenerator(const Encoding& encoding, const GeneratorShape& shape, int batch_size,
                             Random& random, Context& context)
    : Generator(context),
      draws_choices_(shape.draws_choices),
      width_(shape.widths.front()),
      feature_width_(shape.widths.back()),
      noise_(shape.noise_size, batch_size),
      noise_gates_(4 * width_, batch_size),
      first_cell_(width_, batch_size),
      hidden_(static_cast<int>(encoding.blocks.size()) * width_, batch_size),
      outputs_(encoding.features, batch_size),
      hidden_gradient_(hidden_),
      input_gradient_(feature_width_ + 2 * width_, batch_size),
      cell_gradient_(first_cell_),
      feature_gradient_(feature_width_, batch_size),
      attention_gradient_(static_cast<int>(encoding.blocks.size()), 1) {
  Parameters& parameters = network.parameters;
  start_ = add_dense(parameters, 0, feature_width_, random);
  from_noise_ = add_dense(parameters, noise_.rows, 4 * width_, random);
  from_input_ = add_dense(parameters, input_gradient_.rows, 4 * width_, random);
  for (const Block& block : encoding.blocks) {
    const bool embeds_level = block.kind == Block::Kind::choice &&
                              (draws_choices_ || encoding.columns[block.column].categorical);
    const int levels = embeds_level ? block.size : 0;
    const int seen = static_cast<int>(steps_.size()) + 1;
    steps_.push_back({block, embeds_level,
                      add_wide_dense(parameters, width_, feature_width_, random),
                      add_wide_dense(parameters, feature_width_, block.size, random),
                      add_wide_dense(parameters, levels, feature_width_, random),
                      add_parameters(parameters, seen), input_gradient_, noise_gates_, first_cell_,
                      feature_gradient_, Matrix(levels, batch_size), Matrix(seen, 1)});
    for (int feature = 0; feature < block.size; ++feature) {
      output_biases.push_back(steps_.back().to_outputs.bias_offset() + feature);
    }
  }
}

LstmStep TganGenerator::lstm_step(int index) const {
  const Step& step = steps_[index];
  return {step.gates, index > 0 ? steps_[index - 1].cell : first_cell_, step.cell};
}

MatrixView TganGenerator::hidden_of(MatrixView all, int index) const {
  return all.row_range(index * width_, width_);
}

// Each hidden state as one long row, which makes the attention a matrix product. The padding comes
// along, but its gradient is always zero.
MatrixView TganGenerator::flattened(MatrixView values) const {
  const std::ptrdiff_t size = width_ * values.stride;
  return {values.data, values.rows / width_, static_cast<int>(size), size};
}

MatrixView TganGenerator::sample(const std::vector<int>& wanted, Random& random) {
  fill_normal(random, noise_);
  network.forward(from_noise_, noise_, noise_gates_);
  network.forward(start_, noise_.row_range(0, 0), steps_[0].input.row_range(0, feature_width_));
  const auto count = static_cast<int>(steps_.size());
  for (int index = 0; index < count; ++index) {
    const Step& step = steps_[index];
    step.gates.copy_from(noise_gates_);
    network.add_forward(from_input_, step.input, step.gates);
    lstm_forward(lstm_step(index), hidden_of(hidden_, index));
    emit(index, random);
    if (index + 1 < count) pass_on(index, wanted);
  }
  return outputs_;
}

void TganGenerator::emit(int index, Random& random) {
  const Step& step = steps_[index];
  network.forward(step.to_features, hidden_of(hidden_, index), step.features);
  activate(Activation::tanh, step.features);
  network.forward(step.to_outputs, step.features, step.block.of(outputs_));
  if (draws_choices_ && step.block.kind == Block::Kind::choice) {
    add_gumbel(random, step.block.of(outputs_));
  }
}

// Builds the next step's input.
void TganGenerator::pass_on(int index, const std::vector<int>& wanted) {
  const Step& step = steps_[index];
  const MatrixView next = steps_[index + 1].input;
  if (step.embeds_level) {
    const int forced = wanted.empty() ? -1 : wanted[step.block.column];
    step.level.fill(0);
    for (int member = 0; member < next.columns; ++member) {
      step.level.at(forced >= 0 ? forced : largest_row(step.block.of(outputs_), member), member) =
          1;
    }
    network.forward(step.embedding, step.level, next.row_range(0, feature_width_));
  } else {
    next.row_range(0, feature_width_).copy_from(step.features);
  }
  for (int earlier = 0; earlier <= index; ++earlier) {
    step.attention.at(earlier, 0) = network.parameters[step.attention_logits + earlier];
  }
  softmax(step.attention, 1, step.attention);
  multiply({step.attention.data, 0, step.attention.stride},
           flattened(hidden_.row_range(0, (index + 1) * width_)), nullptr,
           flattened(next.row_range(feature_width_, width_)));
  next.row_range(feature_width_ + width_, width_).copy_from(hidden_of(hidden_, index));
}

void TganGenerator::backward(MatrixView output_gradient) {
  for (const Matrix* gradient :
       {&hidden_gradient_, &input_gradient_, &cell_gradient_, &noise_gates_}) {
    gradient->fill(0);
  }
  const auto count = static_cast<int>(steps_.size());
  for (int index = count - 1; index >= 0; --index) {
    const Step& step = steps_[index];
    feature_gradient_.fill(0);
    if (index + 1 < count) chain_pass_on(index);
    chain_emit(index, output_gradient);
    lstm_backward(lstm_step(index), hidden_of(hidden_gradient_, index), cell_gradient_);
    add_scaled(1, step.gates, noise_gates_);
    network.add_weight_gradients(from_input_, step.input, step.gates);
    network.set_input_gradient(from_input_, step.gates, input_gradient_);
  }
  network.add_bias_gradients(start_, input_gradient_.row_range(0, feature_width_));
  network.backward(from_noise_, noise_, noise_gates_);
}

// Hands the gradient of the next step's input back to what it was made from.
void TganGenerator::chain_pass_on(int index) {
  const Step& step = steps_[index];
  const MatrixView by_embedding = input_gradient_.row_range(0, feature_width_);
  if (step.embeds_level) {
    network.backward(step.embedding, step.level, by_embedding);
  } else {
    feature_gradient_.copy_from(by_embedding);
  }
  const int seen = (index + 1) * width_;
  const MatrixView by_average = flattened(input_gradient_.row_range(feature_width_, width_));
  const MatrixView by_attention = attention_gradient_.row_range(0, index + 1);
  multiply_add({step.attention.data, step.attention.stride, 0}, by_average,
               flattened(hidden_gradient_.row_range(0, seen)));
  by_attention.fill(0);
  add_row_products(flattened(hidden_.row_range(0, seen)), by_average, by_attention.data,
                   by_attention.stride);
  chain_softmax(step.attention, 1, by_attention);
  add_row_sums(by_attention, &network.gradients[step.attention_logits]);
  add_scaled(1, input_gradient_.row_range(feature_width_ + width_, width_),
             hidden_of(hidden_gradient_, index));
}

void TganGenerator::chain_emit(int index, MatrixView output_gradient) {
  const Step& step = steps_[index];
  const MatrixView by_outputs = step.block.of(output_gradient);
  // flattened() needs a gradient of zero in the padding.
  for (int row = 0; row < by_outputs.rows; ++row) {
    float* values = by_outputs.row(row);
    std::fill(values + by_outputs.columns, values + padded(by_outputs.columns), 0.0F);
  }
  network.backward(step.to_outputs, step.features, by_outputs);
  network.add_input_gradient(step.to_outputs, by_outputs, feature_gradient_);
  chain_activation(Activation::tanh, step.features, feature_gradient_);
  network.backward(step.to_features, hidden_of(hidden_, index), feature_gradient_);
  network.add_input_gradient(step.to_features, feature_gradient_,
                             hidden_of(hidden_gradient_, index));
}

}  // namespace infill
