#pragma once

#include <vector>

#include "core/nn/layers.h"
#include "core/synth/gan.h"

namespace infill {

// One level of one categorical column. Its place in the list of them is its feature in the one-hot
// vector that both networks receive.
struct Condition {
  int column;
  int choice;
};

// Picks a categorical column uniformly, then a level by its count or by the log of that.
class ConditionSampler {
 public:
  ConditionSampler(const Encoding& encoding, bool log_frequency);

  int size() const { return static_cast<int>(conditions.size()); }
  int draw(Random& random) const;

  std::vector<Condition> conditions;

 private:
  std::vector<double> cumulative_;
};

// Each layer puts ReLU(BatchNorm(Dense(state))) in front of the state, which starts as the noise
// and the condition. A last dense layer gives the features.
class CtganGenerator : public Generator {
 public:
  CtganGenerator(const Encoding& encoding, const GeneratorShape& shape, int batch_size,
                 Random& random, Context& context);

  MatrixView sample(const std::vector<int>& wanted, Random& random) override;

  // Leaves the outputs in `logits`, and with Gumbel noise on the choices in `outputs`. Only in
  // training do the members of a batch share their statistics.
  void forward(const std::vector<int>& conditions, bool training, Random& random);
  void backward(MatrixView logit_gradient);

  MatrixView one_hot_conditions() const;

  Matrix logits;
  Matrix outputs;

 private:
  struct Layer {
    Dense dense;
    BatchNorm norm;
    int first;  // of its rows in the state
    Matrix sums;
  };

  MatrixView input_of(const Layer& layer) const;

  const Encoding& encoding_;
  ConditionSampler sampler_;
  int noise_size_;
  int hidden_size_;
  std::vector<Layer> layers_;
  Dense output_;
  Matrix state_;
  Matrix hidden_gradient_;
};

}  // namespace infill
