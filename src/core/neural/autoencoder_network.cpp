#include "core/neural/autoencoder_network.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/nn/operations.h"

namespace infill {

AutoencoderShape autoencoder_shape(const Table& table, const std::vector<int>& widths) {
  AutoencoderShape shape{{}, widths, {}};
  for (const Column& column : table.columns) {
    shape.levels.push_back(column.levels);
    std::vector<double> cells;
    for (int row = 0; !column.categorical() && row < table.rows; ++row) {
      if (!is_missing(column.values[row])) cells.push_back(column.values[row]);
    }
    if (cells.empty()) cells.push_back(0);
    for (const double share : {0.02, 0.25, 0.5, 0.75, 0.98}) {
      const auto knot = cells.begin() + std::lround(share * static_cast<double>(cells.size() - 1));
      std::nth_element(cells.begin(), knot, cells.end());
      shape.knots.push_back(static_cast<float>(*knot));
    }
  }
  return shape;
}

AutoencoderNetwork::AutoencoderNetwork(const AutoencoderShape& shape, int batch_size,
                                       Random& random, Context& context)
    : network(context),
      shape_(shape),
      first_input_{0},
      first_output_{0},
      hidden_size_(std::accumulate(shape.widths.begin(), shape.widths.end(), 0)) {
  for (const int levels : shape.levels) {
    first_input_.push_back(first_input_.back() +
                           (levels > 0 ? levels : 2 + AutoencoderShape::ramps));
    first_output_.push_back(first_output_.back() + std::max(levels, 1));
  }
  const int inputs = first_input_.back();
  int first = hidden_size_;
  for (const int width : shape.widths) {
    const int before = layers_.empty() ? inputs : layers_.back().dense.outputs;
    first -= width;
    layers_.push_back(
        {add_dense(network.parameters, before, width, random), first, Matrix(width, batch_size)});
  }
  // The output reads every layer, and the input too unless that would dwarf the rest, so that a
  // linear relation need not pass through dropout. It starts at zero: a guess of the mean.
  const int reads = hidden_size_ + (inputs <= 4 * hidden_size_ ? inputs : 0);
  const int outputs = first_output_.back();
  output_ = {reads, outputs,
             add_parameters(network.parameters, (reads + std::size_t{1}) * outputs)};
  state_ = Matrix(hidden_size_ + inputs, batch_size);
  hidden_gradient_ = Matrix(hidden_size_, batch_size);
  outputs_ = targets_ = gradient_ = Matrix(outputs, batch_size);
  scored_ = Matrix(static_cast<int>(shape.levels.size()), batch_size);
}

MatrixView AutoencoderNetwork::batch(MatrixView values, int first, int rows) const {
  return values.row_range(first, rows).column_range(0, members_);
}

MatrixView AutoencoderNetwork::input_of(const Layer& layer) const {
  return batch(state_, layer.first + layer.dense.outputs, layer.dense.inputs);
}

MatrixView AutoencoderNetwork::outputs_of(int column) const {
  return batch(outputs_, first_output_[column], first_output_[column + 1] - first_output_[column]);
}

void AutoencoderNetwork::clear(int members) {
  members_ = members;
  state_.row_range(hidden_size_, first_input_.back()).fill(0);
  targets_.fill(0);
  scored_.fill(0);
}

void AutoencoderNetwork::set(int member, int column, double cell, CellRole role) {
  // Further out than this many deviations, one wild cell would swamp a batch.
  constexpr double reach = 10;
  const bool categorical = shape_.levels[column] > 0;
  const int level = categorical ? static_cast<int>(cell) : 0;
  const float value = categorical ? 1 : static_cast<float>(std::clamp(cell, -reach, reach));

  const int input = hidden_size_ + first_input_[column] + level;
  state_.at(input, member) = role == CellRole::input ? value : 0;

  targets_.at(first_output_[column] + level, member) = value;
  scored_.at(column, member) = role == CellRole::target ? 1 : 0;
  if (categorical || role != CellRole::input) return;
  state_.at(input + 1, member) = 1;
  const float* knots = &shape_.knots[column * (AutoencoderShape::ramps + 1)];
  for (int ramp = 0; ramp < AutoencoderShape::ramps; ++ramp) {
    const float rise = (value - knots[ramp]) / (knots[ramp + 1] - knots[ramp] + 1e-6F);
    state_.at(input + 2 + ramp, member) = std::min(std::max(rise, 0.0F), 1.0F) - 0.5F;
  }
}

void AutoencoderNetwork::forward(float dropout, Random& random) {
  for (const Layer& layer : layers_) {
    const MatrixView hidden = batch(state_, layer.first, layer.dense.outputs);
    network.forward(layer.dense, input_of(layer), hidden);
    activate(Activation::relu, hidden);
    fill_dropout(dropout, random, layer.kept);
    multiply_each(layer.kept, hidden);
  }
  network.forward(output_, batch(state_, 0, output_.inputs), batch(outputs_, 0, output_.outputs));
}

// For both kinds of column, the gradient of the loss is the guess minus the target.
void AutoencoderNetwork::compare() {
  for (int column = 0; column < scored_.rows; ++column) {
    const MatrixView outputs = outputs_of(column);
    const MatrixView gradient = batch(gradient_, first_output_[column], outputs.rows);
    if (shape_.levels[column] > 0) {
      softmax(outputs, 1, gradient);
    } else {
      gradient.copy_from(outputs);
    }
    add_scaled(-1, batch(targets_, first_output_[column], outputs.rows), gradient);
    multiply_each({scored_.row(column), outputs.rows, members_, 0}, gradient);
  }
}

double AutoencoderNetwork::squared_error(bool categorical) const {
  const Matrix squares(1, members_);
  for (int column = 0; column < scored_.rows; ++column) {
    if ((shape_.levels[column] > 0) != categorical) continue;
    add_column_squares(batch(gradient_, first_output_[column], outputs_of(column).rows),
                       squares.data);
  }
  return std::accumulate(squares.data, squares.data + members_, 0.0);
}

void AutoencoderNetwork::backward() {
  network.backward(output_, batch(state_, 0, output_.inputs), batch(gradient_, 0, output_.outputs),
                   batch(hidden_gradient_, 0, hidden_size_));
  for (auto layer = layers_.rbegin(); layer != layers_.rend(); ++layer) {
    const MatrixView gradient = batch(hidden_gradient_, layer->first, layer->dense.outputs);
    multiply_each(layer->kept, gradient);
    chain_activation(Activation::relu, batch(state_, layer->first, gradient.rows), gradient);
    network.backward(layer->dense, input_of(*layer), gradient);
    const int end = layer->first + gradient.rows;
    if (end == hidden_size_) break;
    network.add_input_gradient(layer->dense, gradient,
                               batch(hidden_gradient_, end, layer->dense.inputs));
  }
}

}  // namespace infill
