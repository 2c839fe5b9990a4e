#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/nn/operations.h"
#include "core/synth/ctgan.h"

namespace infill {
namespace {

double mean_of(const float* values, int count) {
  return std::accumulate(values, values + count, 0.0) / count;
}

// The same row, `rows` times.
MatrixView repeated(MatrixView row, int rows) { return {row.data, rows, row.columns, 0}; }

}  // namespace

CtganCritic::CtganCritic(int features, int conditions, const GanOptions& options, Random& random,
                         Context& context)
    : network(context),
      pack_size_(options.pack),
      packs_(options.batch_size / options.pack),
      between_(padded(2 * packs_)),
      dropout_(options.dropout),
      penalty_(options.penalty),
      input_(pack_size_ * (features + conditions), between_ + packs_) {
  std::vector<int> widths = options.critic_widths;
  widths.push_back(1);
  for (const int width : widths) {
    const Matrix blank(width, input_.columns);
    const int inputs = input_of(layers_.size()).rows;
    layers_.push_back({add_dense(network.parameters, inputs, width, random), blank, blank, blank});
  }
  network.allocate_gradients();
}

MatrixView CtganCritic::input_of(std::size_t layer) const {
  return layer == 0 ? input_ : layers_[layer - 1].outputs;
}

// The features of all of a pack's members come before their conditions, which need no gradient.
void CtganCritic::pack(MatrixView rows, int first_row, int first_column) {
  for (int row = 0; row < rows.rows; ++row) {
    for (int place = 0; place < pack_size_; ++place) {
      std::copy_n(rows.row(row) + place * packs_, packs_,
                  input_.row(first_row + row * pack_size_ + place) + first_column);
    }
  }
}

// The first layer is linear, so its sums between two packs lie between their sums.
void CtganCritic::interpolate(Random& random) {
  std::vector<float> fractions(packs_);
  for (float& fraction : fractions) fraction = static_cast<float>(random.uniform());
  const MatrixView sums = layers_[0].outputs;
  for (int row = 0; row < sums.rows; ++row) {
    float* fake = sums.row(row);
    for (int index = 0; index < packs_; ++index) {
      fake[between_ + index] =
          fake[index] + fractions[index] * (fake[packs_ + index] - fake[index]);
    }
  }
}

void CtganCritic::forward_from_sums(int columns, Random& random) {
  for (std::size_t index = 0; index + 1 < layers_.size(); ++index) {
    const MatrixView outputs = layers_[index].outputs.column_range(0, columns);
    const MatrixView slopes = layers_[index].slopes.column_range(0, columns);
    leak_and_drop(dropout_, random, outputs, slopes);
    const Layer& next = layers_[index + 1];
    network.forward(next.dense, outputs, next.outputs.column_range(0, columns));
  }
}

void CtganCritic::backward_to_sums(int columns) {
  for (std::size_t index = layers_.size() - 1; index > 0; --index) {
    const MatrixView gradient = layers_[index - 1].gradient.column_range(0, columns);
    network.set_input_gradient(layers_[index].dense,
                               layers_[index].gradient.column_range(0, columns), gradient);
    multiply_each(layers_[index - 1].slopes, gradient);
  }
}

// With the slopes fixed, f is linear. So if g is its gradient and v is the penalty's derivative by
// g, the penalty has the weight gradients of f at the input v, without biases. This puts v and the
// activations that it gives in place of the points between the packs, and returns the penalty.
double CtganCritic::add_penalty() {
  const auto between = [&](MatrixView values) { return values.column_range(between_, packs_); };
  const MatrixView direction = between(input_);
  network.set_input_gradient(layers_[0].dense, between(layers_[0].gradient), direction);
  const Matrix factors(1, packs_);
  add_column_squares(direction, factors.data);
  double total = 0;
  for (int index = 0; index < packs_; ++index) {
    const double norm = std::sqrt(factors.data[index]);
    total += (norm - 1) * (norm - 1);
    factors.data[index] = norm > 0 ? static_cast<float>(2 * penalty_ * (1 - 1 / norm) / packs_) : 0;
  }
  multiply_each(repeated(factors, direction.rows), direction);
  for (std::size_t index = 0; index + 1 < layers_.size(); ++index) {
    const MatrixView outputs = between(layers_[index].outputs);
    outputs.fill(0);
    network.add_forward(layers_[index].dense, between(input_of(index)), outputs);
    multiply_each(between(layers_[index].slopes), outputs);
  }
  return penalty_ * total / packs_;
}

double CtganCritic::learn(MatrixView real, MatrixView fake, MatrixView conditions, Random& random) {
  const int pairs = 2 * packs_;
  pack(fake, 0, 0);
  pack(real, 0, packs_);
  for (const int first : {0, packs_}) pack(conditions, pack_size_ * real.rows, first);
  network.forward(layers_[0].dense, input_.column_range(0, pairs),
                  layers_[0].outputs.column_range(0, pairs));
  interpolate(random);
  forward_from_sums(input_.columns, random);

  const Layer& last = layers_.back();
  last.gradient.fill(0);
  std::fill_n(last.gradient.data, packs_, 1.0F / packs_);
  std::fill_n(last.gradient.data + packs_, packs_, -1.0F / packs_);
  std::fill_n(last.gradient.data + between_, packs_, 1.0F);
  backward_to_sums(input_.columns);
  const double penalty = add_penalty();
  for (std::size_t index = 0; index < layers_.size(); ++index) {
    const Layer& layer = layers_[index];
    network.add_weight_gradients(layer.dense, input_of(index), layer.gradient);
    network.add_bias_gradients(layer.dense, layer.gradient.column_range(0, pairs));
  }
  return mean_of(last.outputs.data, packs_) - mean_of(last.outputs.data + packs_, packs_) + penalty;
}

double CtganCritic::judge(MatrixView fake, MatrixView conditions, Random& random,
                          MatrixView fake_gradient) {
  const MatrixView input = input_.column_range(0, packs_);
  const Layer& first = layers_.front();
  pack(fake, 0, 0);
  pack(conditions, pack_size_ * fake.rows, 0);
  network.forward(first.dense, input, first.outputs.column_range(0, packs_));
  forward_from_sums(packs_, random);
  layers_.back().gradient.fill(-1.0F / packs_);
  backward_to_sums(packs_);
  network.set_input_gradient(first.dense, first.gradient.column_range(0, packs_),
                             input.row_range(0, pack_size_ * fake.rows));
  for (int row = 0; row < fake.rows; ++row) {
    for (int place = 0; place < pack_size_; ++place) {
      std::copy_n(input.row(row * pack_size_ + place), packs_,
                  fake_gradient.row(row) + place * packs_);
    }
  }
  return -mean_of(layers_.back().outputs.data, packs_);
}

}  // namespace infill
