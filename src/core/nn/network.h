#pragma once

#include "core/base/context.h"
#include "core/nn/dense.h"

namespace infill {

// Parameters with their gradients, and the passes of a dense layer over them. Threads share each
// large product by rows, which leaves every result the same at any thread count.
class Network {
 public:
  explicit Network(Context& context) : context_(context) {}

  void forward(const Dense& layer, MatrixView input, MatrixView output) const;
  // output += W * input, without the bias.
  void add_forward(const Dense& layer, MatrixView input, MatrixView output) const;
  // input_gradient += W' * output_gradient, for as many inputs as that view has rows.
  void add_input_gradient(const Dense& layer, MatrixView output_gradient,
                          MatrixView input_gradient) const;
  void set_input_gradient(const Dense& layer, MatrixView output_gradient,
                          MatrixView input_gradient) const;

  void add_weight_gradients(const Dense& layer, MatrixView input, MatrixView output_gradient);
  void add_bias_gradients(const Dense& layer, MatrixView output_gradient);
  // Both of the above, and then the input's gradient if its view has any rows.
  void backward(const Dense& layer, MatrixView input, MatrixView output_gradient,
                MatrixView input_gradient = {});

  // Call it once all the layers are in, and only to train.
  void allocate_gradients() { gradients.assign(parameters.size(), 0); }

  Parameters parameters;
  Parameters gradients;

 private:
  Context& context_;
};

}  // namespace infill
