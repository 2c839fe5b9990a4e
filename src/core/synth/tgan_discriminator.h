#pragma once

#include <vector>

#include "core/nn/layers.h"
#include "core/synth/gan.h"

namespace infill {

// Each layer is LeakyReLU(dropout(BatchNorm(y, crowding(Dense(y))))) with y = Dense(input). The
// crowding shows how alike the members of the batch are. A last dense layer gives one logit.
class TganDiscriminator {
 public:
  TganDiscriminator(int features, const GanOptions& options, Random& random, Context& context);

  // The mean cross-entropy of the batch against `label`, times `weight`. Its gradient goes to
  // `row_gradient` if that view has rows, or else to the network.
  double pass(MatrixView rows, float label, float weight, Random& random, MatrixView row_gradient);

  Network network;

 private:
  struct Layer {
    Dense dense;
    Dense projection;
    BatchNorm norm;
    Matrix projected;
    Matrix projected_gradient;
    Matrix sums;  // y, then the crowding
    Matrix slopes;
    Matrix outputs;
    Matrix gradient;

    MatrixView own(MatrixView values) const { return values.row_range(0, dense.outputs); }
    MatrixView crowding(MatrixView values) const {
      return values.row_range(dense.outputs, values.rows - dense.outputs);
    }
  };

  void forward(MatrixView input, Random& random);

  void backward(MatrixView rows, MatrixView row_gradient);

  Context& context_;
  float dropout_;
  std::vector<Layer> layers_;
  Dense output_;
  Matrix logits_;  // and then their gradient
};

}  // namespace infill
