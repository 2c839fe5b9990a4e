#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/nn/operations.h"
#include "core/synth/ctgan.h"

namespace infill {

ConditionSampler::ConditionSampler(const Encoding& encoding, bool log_frequency) {
  const auto weight = [&](double count) { return log_frequency ? std::log1p(count) : count; };
  double reached = 0;
  for (const Block& block : encoding.blocks) {
    const ColumnCode& code = encoding.columns[block.column];
    if (!code.categorical) continue;
    double total = 0;
    for (const double count : code.counts) total += weight(count);
    for (int choice = 0; choice < code.choices(); ++choice) {
      conditions.push_back({block.column, choice});
      reached += weight(code.counts[choice]) / total;
      cumulative_.push_back(reached);
    }
  }
}

int ConditionSampler::draw(Random& random) const {
  if (conditions.empty()) return -1;
  const double target = random.uniform() * cumulative_.back();
  return static_cast<int>(std::lower_bound(cumulative_.begin(), cumulative_.end() - 1, target) -
                          cumulative_.begin());
}

CtganGenerator::CtganGenerator(const Encoding& encoding, const GeneratorShape& shape,
                               int batch_size, Random& random, Context& context)
    : Generator(context),
      logits(encoding.features, batch_size),
      outputs(encoding.features, batch_size),
      encoding_(encoding),
      sampler_(encoding, false),
      noise_size_(shape.noise_size),
      hidden_size_(std::accumulate(shape.widths.begin(), shape.widths.end(), 0)),
      state_(hidden_size_ + noise_size_ + sampler_.size(), batch_size),
      hidden_gradient_(hidden_size_, batch_size) {
  int first = hidden_size_;
  for (const int width : shape.widths) {
    const Dense dense = add_dense(network.parameters, state_.rows - first, width, random);
    first -= width;
    layers_.push_back(
        {dense, add_batch_norm(network.parameters, width, true), first, Matrix(width, batch_size)});
  }
  output_ = add_dense(network.parameters, state_.rows, encoding.features, random);
  output_biases.resize(encoding.features);
  std::iota(output_biases.begin(), output_biases.end(), output_.bias_offset());
}

// The generator takes one condition, so it gets the rarest of the wanted levels.
MatrixView CtganGenerator::sample(const std::vector<int>& wanted, Random& random) {
  int rarest = -1;
  double fewest = HUGE_VAL;
  for (int index = 0; !wanted.empty() && index < sampler_.size(); ++index) {
    const auto [column, choice] = sampler_.conditions[index];
    const double count = encoding_.columns[column].counts[choice];
    if (wanted[column] != choice || count >= fewest) continue;
    rarest = index;
    fewest = count;
  }
  std::vector<int> conditions(state_.columns);
  for (int& condition : conditions) condition = rarest >= 0 ? rarest : sampler_.draw(random);
  forward(conditions, false, random);
  return outputs;
}

MatrixView CtganGenerator::one_hot_conditions() const {
  return state_.row_range(hidden_size_ + noise_size_, sampler_.size());
}

MatrixView CtganGenerator::input_of(const Layer& layer) const {
  return state_.row_range(layer.first + layer.dense.outputs, layer.dense.inputs);
}

void CtganGenerator::forward(const std::vector<int>& conditions, bool training, Random& random) {
  fill_normal(random, state_.row_range(hidden_size_, noise_size_));
  const MatrixView one_hot = one_hot_conditions();
  one_hot.fill(0);
  for (int member = 0; member < state_.columns; ++member) {
    if (conditions[member] >= 0) one_hot.at(conditions[member], member) = 1;
  }
  for (const Layer& layer : layers_) {
    const MatrixView hidden = state_.row_range(layer.first, layer.dense.outputs);
    network.forward(layer.dense, input_of(layer), layer.sums);
    if (training) layer.norm.measure(network, layer.sums);
    layer.norm.forward(network, layer.sums, hidden);
    activate(Activation::relu, hidden);
  }
  network.forward(output_, state_, logits);
  outputs.copy_from(logits);
  for (const Block& block : encoding_.blocks) {
    if (block.kind == Block::Kind::choice) add_gumbel(random, block.of(outputs));
  }
}

void CtganGenerator::backward(MatrixView logit_gradient) {
  network.backward(output_, state_, logit_gradient, hidden_gradient_);
  for (auto layer = layers_.rbegin(); layer != layers_.rend(); ++layer) {
    const int width = layer->dense.outputs;
    const int end = layer->first + width;
    const MatrixView gradient = hidden_gradient_.row_range(layer->first, width);
    chain_activation(Activation::relu, state_.row_range(layer->first, width), gradient);
    layer->norm.backward(network, layer->sums, gradient);
    network.backward(layer->dense, input_of(*layer), gradient);
    network.add_input_gradient(layer->dense, gradient,
                               hidden_gradient_.row_range(end, hidden_size_ - end));
  }
}

}  // namespace infill
