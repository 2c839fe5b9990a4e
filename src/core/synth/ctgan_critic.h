#pragma once

#include <vector>

#include "core/synth/gan.h"

namespace infill {

// Scores packs of rows, each row with its condition: dense layers with leaky ReLU and dropout, then
// one output. Pack p holds members p, p + packs, p + 2 * packs... of a batch.
class CtganCritic {
 public:
  CtganCritic(int features, int conditions, const GanOptions& options, Random& random,
              Context& context);

  // mean f(fake) - mean f(real) + penalty * mean (|gradient of f between them| - 1)^2.
  // Adds its gradient to the network's. Member i of both batches has the same condition.
  double learn(MatrixView real, MatrixView fake, MatrixView conditions, Random& random);

  // -mean f(fake), and its gradient with respect to `fake`.
  double judge(MatrixView fake, MatrixView conditions, Random& random, MatrixView fake_gradient);

  Network network;

 private:
  // The columns are the fake packs, the real packs and, from `between_` on, points between them.
  struct Layer {
    Dense dense;
    Matrix outputs;
    Matrix slopes;  // of the activation, times the dropout factor
    Matrix gradient;
  };

  MatrixView input_of(std::size_t layer) const;
  void pack(MatrixView rows, int first_row, int first_column);
  void interpolate(Random& random);
  void forward_from_sums(int columns, Random& random);
  void backward_to_sums(int columns);
  double add_penalty();

  int pack_size_;
  int packs_;
  int between_;
  float dropout_;
  float penalty_;
  Matrix input_;
  std::vector<Layer> layers_;
};

}  // namespace infill
