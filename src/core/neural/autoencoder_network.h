#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/table.h"
#include "core/nn/network.h"

namespace infill {

// What one cell of a batch is used for.
enum class CellRole : std::uint8_t { unused, input, target };

// All that the members of an ensemble share.
struct AutoencoderShape {
  static constexpr int ramps = 4;

  std::vector<int> levels;  // of each column
  std::vector<int> widths;
  // For each column, ramps + 1 quantiles. Ramp k rises from knot k to the next, so that a skewed or
  // lumpy column is as easy to read as any other.
  std::vector<float> knots;
};

AutoencoderShape autoencoder_shape(const Table& table, const std::vector<int>& widths);

struct StoredAutoencoder {
  AutoencoderShape shape;
  // Each member's best parameters for numbers, then for categories.
  std::vector<std::array<Span<float>, 2>> members;
};

Bytes write_autoencoder(StoredAutoencoder stored);

// ReLU layers between a row's visible cells and a guess at every cell. A number comes in with its
// ramps and a flag that says it is there, and a category as a one-hot block; a hidden cell is all
// zeros.
class AutoencoderNetwork {
 public:
  AutoencoderNetwork(const AutoencoderShape& shape, int batch_size, Random& random,
                     Context& context);

  // Starts a batch. Then set() each cell that has a role.
  void clear(int members);
  void set(int member, int column, double cell, CellRole role);

  void forward(float dropout, Random& random);
  // Compares the outputs with the targets, ahead of either function below.
  void compare();
  // The total squared error of the category probabilities, or else of the numbers.
  double squared_error(bool categorical) const;
  // Adds the gradient of the loss: half the squared error of numbers, plus the cross-entropy.
  void backward();

  // A number's guess, or a category's logits.
  MatrixView outputs_of(int column) const;

  Network network;

 private:
  struct Layer {
    Dense dense;
    int first;    // of its rows in the state
    Matrix kept;  // the dropout factors
  };

  MatrixView batch(MatrixView values, int first, int rows) const;
  MatrixView input_of(const Layer& layer) const;

  const AutoencoderShape& shape_;
  std::vector<int> first_input_;
  std::vector<int> first_output_;
  std::vector<Layer> layers_;
  Dense output_;
  int hidden_size_ = 0;
  int members_ = 0;
  Matrix state_;  // the layers from last to first, then the input
  Matrix hidden_gradient_;
  Matrix outputs_;
  Matrix targets_;
  Matrix scored_;  // a row for each column of the table: 1 at its targets
  Matrix gradient_;
};

}  // namespace infill
