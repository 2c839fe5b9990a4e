#pragma once

#include <algorithm>
#include <vector>

// Least squares over weights that are not negative and sum to 1.
namespace infill {

// Moves probabilities to the nearest ones that are not negative and sum to 1. Michelot's method:
// raise a threshold until the probabilities above it exceed it by 1 in all.
inline void project_to_simplex(float* begin, int levels) {
  float* const end = begin + levels;
  float threshold = *std::max_element(begin, end) - 1;
  for (int last_count = levels + 1;;) {
    float total = 0;
    int count = 0;
    for (const float* probability = begin; probability != end; ++probability) {
      total += *probability > threshold ? *probability : 0;
      count += static_cast<int>(*probability > threshold);
    }
    if (count == 0 || count >= last_count) break;
    threshold = (total - 1) / static_cast<float>(count);
    last_count = count;
  }
  std::transform(begin, end, begin,
                 [&](float probability) { return std::max(probability - threshold, 0.0F); });
}

// The non-negative weights that sum to 1 and minimise w' G w. `gram` is G, the `size` by `size`
// cross-products of the learners' errors, so w' G w is the squared error of their stack.
std::vector<double> stacking_weights(const double* gram, int size);

}  // namespace infill
