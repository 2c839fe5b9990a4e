#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "core/nn/network.h"
#include "core/nn/optimiser.h"
#include "core/synth/encoding.h"

// What CTGAN and TGAN have in common, so that one loop trains both and one sampler draws from both.
namespace infill {

struct GeneratorShape {
  bool recurrent = false;  // TGAN's LSTM, or else CTGAN's residual layers
  int noise_size = 0;
  // The hidden layers of CTGAN. For TGAN: the LSTM's width, then that of each step's features.
  std::vector<int> widths;
  // Choices are draws from their softmax. If not, they are its largest share.
  bool draws_choices = true;
};

struct GanOptions {
  NumberCoding coding = NumberCoding::scores;
  GeneratorShape generator;
  std::vector<int> critic_widths;
  int batch_size = 0;
  int shards = 1;  // equal parts of a batch, each with its own batch statistics
  float dropout = 0;
  float temperature = 1;
  AdamOptions adam;

  // CTGAN only
  int pack = 1;
  float penalty = 0;
  bool log_frequency = false;

  // TGAN only
  int minibatch_kernels = 0;  // of minibatch discrimination; also the dimension of each
  float category_noise = 0;
};

class Generator {
 public:
  explicit Generator(Context& context) : network(context) {}
  virtual ~Generator() = default;

  // A batch of independent rows, for ColumnCode::decode(). `wanted` is empty, or has for each
  // column a choice that the other columns should follow, or -1.
  virtual MatrixView sample(const std::vector<int>& wanted, Random& random) = 0;

  Network network;
  // Where in the parameters each feature's bias is.
  std::vector<std::size_t> output_biases;
};

// A training step is one pass of each kind, in this order. Each returns its network's loss on a
// batch and adds the gradient to that network's.
class Gan {
 public:
  virtual ~Gan() = default;
  virtual double critic_pass(Random& random) = 0;
  virtual double generator_pass(Random& random) = 0;
  virtual Network& critic_network() = 0;
  virtual Network& generator_network() = 0;

 protected:
  Gan(const EncodedTable& data, const GanOptions& options)
      : data_(data),
        temperature_(options.temperature),
        chosen_(options.batch_size),
        real_(data.encoding.features, options.batch_size),
        fake_(real_),
        gradient_(real_) {}

  const EncodedTable& data_;
  float temperature_;
  std::vector<int> chosen_;  // the rows of the real batch
  Matrix real_;
  Matrix fake_;
  Matrix gradient_;  // of the generator's loss, by the fake batch
};

// The table and the context must outlive the result.
std::unique_ptr<Gan> make_ctgan(const EncodedTable& data, const GanOptions& options, Random& random,
                                Context& context);
std::unique_ptr<Gan> make_tgan(const EncodedTable& data, const GanOptions& options, Random& random,
                               Context& context);

// One pass and one update for each network at a time.
//
// The products of small networks are not worth sharing between threads. So a batch may be cut into
// shards, each with its own copy of both networks, whose gradients are averaged.
class GanTrainer {
 public:
  GanTrainer(const EncodedTable& data, const GanOptions& options, const Random& random,
             Context& context);

  // Returns the sum of the losses.
  double step();
  // The first shard's.
  Gan& gan() { return *shards_.front().gan; }

 private:
  // Aligned, so that two threads never write to one cache line.
  struct alignas(64) Shard {
    Random random;
    std::unique_ptr<Gan> gan;
    double loss = 0;
  };

  // What is needed to train one of the two networks.
  struct Player {
    double (Gan::*pass)(Random&);
    std::vector<Replica> replicas;
    Adam optimiser;
  };

  Context& context_;
  std::vector<Shard> shards_;
  std::vector<Player> players_;
};

}  // namespace infill
