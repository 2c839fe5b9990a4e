#include "core/nn/dense.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace infill {

std::size_t add_parameters(Parameters& parameters, std::size_t count, float value) {
  const std::size_t offset = parameters.size();
  parameters.resize(offset + (count + widest_lanes - 1) / widest_lanes * widest_lanes);
  std::fill_n(parameters.data() + offset, count, value);
  return offset;
}

Dense add_dense(Parameters& parameters, int inputs, int outputs, Random& random) {
  const std::size_t count = (static_cast<std::size_t>(inputs) + 1) * outputs;
  const Dense layer{inputs, outputs, add_parameters(parameters, count)};
  const double limit = 1 / std::sqrt(std::max(inputs, 1));
  for (std::size_t index = 0; index < count; ++index) {
    parameters[layer.offset + index] = static_cast<float>(limit * (2 * random.uniform() - 1));
  }
  return layer;
}

bool can_hold_layers(std::size_t parameters, int inputs, const std::vector<int>& widths,
                     int outputs) {
  if (inputs < 1 || widths.empty()) return false;
  double weights = 0;
  for (const int width : widths) {
    if (width < 1) return false;
    weights += static_cast<double>(std::exchange(inputs, width)) * width;
  }
  return weights + static_cast<double>(inputs) * outputs <= static_cast<double>(parameters);
}

}  // namespace infill
