#include "core/nn/optimiser.h"

#include <algorithm>
#include <cmath>

#define INFILL_KERNELS "core/nn/optimiser_kernels.h"
#include "core/simd/for_each_target.h"

namespace infill {

void RmsProp::step(float rate, Parameters& parameters, Parameters& gradients) {
  const auto kernel = INFILL_DISPATCH(rms_prop_step);
  kernel(rate, epsilon_, parameters.size(), parameters.data(), gradients.data(), squares_.data());
}

void Adam::step(const std::vector<Replica>& replicas, Context& context) {
  // Both bias corrections fold into the learning rate and epsilon.
  ++steps_;
  const double root = std::sqrt(1 - std::pow(options.square_decay, steps_));
  AdamOptions corrected = options;
  corrected.learning_rate *= static_cast<float>(root / (1 - std::pow(options.mean_decay, steps_)));
  corrected.epsilon *= static_cast<float>(root);

  // A task takes whole blocks, each small enough to stay in the cache between its three passes.
  constexpr std::size_t block = 1024;
  const std::size_t blocks = (means_.size() + block - 1) / block;
  const std::size_t tasks = std::max(replicas.size(), (blocks + 63) / 64);
  const auto kernel = INFILL_DISPATCH(adam_step);
  const auto move_mean = INFILL_DISPATCH(move_towards);
  context.parallel_for(static_cast<int>(tasks), [&](int task, int /*worker*/) {
    for (std::size_t index = blocks * task / tasks; index < blocks * (task + 1) / tasks; ++index) {
      const std::size_t first = index * block;
      const std::size_t size = std::min(block, means_.size() - first);
      float* parameters = replicas[0].parameters + first;
      float* gradients = replicas[0].gradients + first;
      for (std::size_t other = 1; other < replicas.size(); ++other) {
        float* more = replicas[other].gradients + first;
        move_mean(more, 1 / static_cast<float>(other + 1), size, gradients);
        std::fill_n(more, size, 0.0F);
      }
      kernel(corrected, size, parameters, gradients, &means_[first], &squares_[first]);
      for (std::size_t other = 1; other < replicas.size(); ++other) {
        std::copy_n(parameters, size, replicas[other].parameters + first);
      }
    }
  });
}

void move_average(const Parameters& parameters, float share, Parameters& average) {
  INFILL_DISPATCH(move_towards)(parameters.data(), share, average.size(), average.data());
}

bool all_finite(const Parameters& parameters) {
  return std::all_of(parameters.begin(), parameters.end(),
                     [](float value) { return std::isfinite(value); });
}

}  // namespace infill
