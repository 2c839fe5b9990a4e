#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include "core/base/context.h"
#include "core/nn/dense.h"

// Each step() also sets the gradients back to zero, ready for the next batch to add to them.
namespace infill {

// v = decay * v + (1 - decay) * g^2;  parameter -= rate * g / (sqrt(v) + epsilon)
class RmsProp {
 public:
  static constexpr float decay = 0.99F;
  static constexpr float usual_epsilon = 1e-8F;

  RmsProp(std::size_t size, float epsilon) : epsilon_(epsilon), squares_(size) {}

  void step(float rate, Parameters& parameters, Parameters& gradients);

 private:
  float epsilon_;
  Parameters squares_;
};

struct AdamOptions {
  float learning_rate = 1e-3F;
  float mean_decay = 0.9F;
  float square_decay = 0.999F;
  float epsilon = 1e-8F;
  // This share of each parameter is added to its gradient, which is then held within ±clip.
  float weight_decay = 0;
  float clip = std::numeric_limits<float>::infinity();
};

// One of several equal copies of a network.
struct Replica {
  float* parameters;
  float* gradients;
};

// Kingma and Ba (2015), with bias correction.
class Adam {
 public:
  Adam(std::size_t size, AdamOptions settings) : options(settings), means_(size), squares_(size) {}

  // Threads share the work if there are many parameters.
  void step(Parameters& parameters, Parameters& gradients, Context& context) {
    step({{parameters.data(), gradients.data()}}, context);
  }
  // Moves every replica by the mean of their gradients.
  void step(const std::vector<Replica>& replicas, Context& context);

  AdamOptions options;

 private:
  Parameters means_;
  Parameters squares_;
  int steps_ = 0;
};

// average += share * (parameters - average)
void move_average(const Parameters& parameters, float share, Parameters& average);

bool all_finite(const Parameters& parameters);

}  // namespace infill
