#pragma once

#include <vector>

#include "core/nn/layers.h"
#include "core/synth/gan.h"

// CTGAN: Xu, Skoularidou, Cuesta-Infante and Veeramachaneni (2019).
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
