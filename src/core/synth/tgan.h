#pragma once

#include <vector>

#include "core/nn/layers.h"
#include "core/synth/gan.h"

// TGAN: Xu and Veeramachaneni (2018).
namespace infill {

// An LSTM that writes one block of features a step. Each step reads the row's noise, an embedding
// of the previous block, a learned average of all earlier hidden states (the attention), and the
// previous hidden state. The cell is shared; all other weights belong to their step.
class TganGenerator : public Generator {
 public:
  TganGenerator(const Encoding& encoding, const GeneratorShape& shape, int batch_size,
                Random& random, Context& context);

  MatrixView sample(const std::vector<int>& wanted, Random& random) override;
  // Follows sample(), and may be called once for it.
  void backward(MatrixView output_gradient);

 private:
  struct Step {
    Block block;
    // A level goes on to the next step through `embedding`. After any other block the features do.
    bool embeds_level;
    Dense to_features;
    Dense to_outputs;
    Dense embedding;
    std::size_t attention_logits;

    Matrix input;  // embedding, attention, hidden state
    Matrix gates;
    Matrix cell;
    Matrix features;
    Matrix level;
    Matrix attention;  // one column
  };

  LstmStep lstm_step(int index) const;
  MatrixView hidden_of(MatrixView all, int index) const;
  MatrixView flattened(MatrixView values) const;
  void emit(int index, Random& random);
  void pass_on(int index, const std::vector<int>& wanted);
  void chain_pass_on(int index);
  void chain_emit(int index, MatrixView output_gradient);

  bool draws_choices_;
  int width_;
  int feature_width_;
  Dense start_;
  Dense from_noise_;
  Dense from_input_;
  std::vector<Step> steps_;

  Matrix noise_;
  Matrix noise_gates_;  // the same at every step; backward() collects their gradient here
  Matrix first_cell_;
  Matrix hidden_;  // of all steps
  Matrix outputs_;
  Matrix hidden_gradient_;
  Matrix input_gradient_;
  Matrix cell_gradient_;
  Matrix feature_gradient_;
  Matrix attention_gradient_;
};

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
