#pragma once

#include <cstddef>
#include <vector>

#include "core/base/aligned.h"
#include "core/base/matrix.h"
#include "core/base/random.h"
#include "core/simd/multiply.h"

namespace infill {

// All the parameters of a network, or their gradients, in one array whose size is a multiple of
// widest_lanes. A layer only knows where its own start, so threads can share a network.
using Parameters = AlignedVector<float>;

// Appends `count` parameters and returns where they start.
std::size_t add_parameters(Parameters& parameters, std::size_t count, float value = 0);

// output = W * input + b. The parameters are W, a row for each output, and then b.
struct Dense {
  int inputs = 0;
  int outputs = 0;
  std::size_t offset = 0;

  std::size_t bias_offset() const { return offset + static_cast<std::size_t>(inputs) * outputs; }
  WeightView weights(const Parameters& parameters) const { return {&parameters[offset], inputs}; }

  void forward(const Parameters& parameters, MatrixView input, MatrixView output) const {
    multiply(weights(parameters), input, &parameters[bias_offset()], output);
  }

  // A view with fewer rows than `inputs` receives the gradient of the first inputs.
  void set_input_gradient(const Parameters& parameters, MatrixView output_gradient,
                          MatrixView input_gradient) const {
    multiply(weights(parameters).transposed(), output_gradient, nullptr, input_gradient);
  }
  void add_input_gradient(const Parameters& parameters, MatrixView output_gradient,
                          MatrixView input_gradient) const {
    multiply_add(weights(parameters).transposed(), output_gradient, input_gradient);
  }

  void add_parameter_gradients(MatrixView input, MatrixView output_gradient,
                               Parameters& gradients) const {
    add_row_products(output_gradient, input, &gradients[offset], inputs);
    add_row_sums(output_gradient, &gradients[bias_offset()]);
  }
};

// Appends a layer whose weights and biases are uniform within ±1 / sqrt(inputs).
Dense add_dense(Parameters& parameters, int inputs, int outputs, Random& random);

// Whether `parameters` are enough for a stack of layers with these sizes. A stored network is
// built only if they are, so that a damaged width cannot claim all memory.
bool can_hold_layers(std::size_t parameters, int inputs, const std::vector<int>& widths,
                     int outputs);

}  // namespace infill
