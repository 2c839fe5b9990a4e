#pragma once

#include <array>
#include <vector>

#include "core/base/matrix.h"
#include "core/base/random.h"
#include "core/nn/dense.h"

// An invertible map made of affine couplings. Split the input into halves h[0] and h[1]; then
//   h[i + 2] = h[i] * exp(1.272 * atan(scale_i(h[i + 1]))) + shift_i(h[i + 1])
// and the last two halves are the output. Each scale and shift is a network of three dense layers
// with SELU between them. A block is two couplings, and with no block the flow is the identity.
namespace infill {

struct FlowShape {
  int features = 0;
  int blocks = 0;
  int hidden = 0;
};

// The two networks of a coupling read the same half, so their first layers are stacked into one.
struct Coupling {
  Dense first;
  std::array<Dense, 2> middle;  // of the scale, and of the shift
  std::array<Dense, 2> last;
};

struct Flow {
  Flow(FlowShape flow_shape, Random random);

  // The rows of half `index` in an input, an output or the gradient of either.
  MatrixView half(MatrixView values, int index) const;

  FlowShape shape;
  std::vector<Coupling> couplings;
  Parameters parameters;
};

// One batch's way through a flow. It keeps the values that the gradients need.
class FlowPass {
 public:
  FlowPass(const Flow& flow, int most_columns);

  // Each of these two changes its view in place.
  void forward(MatrixView values);
  // Turns the gradient of the last forward()'s output into that of its input, and adds the
  // parameters' gradients to `parameter_gradients` unless that is null.
  void backward(MatrixView gradient, Parameters* parameter_gradients);

 private:
  struct Kept {
    Matrix first;   // after SELU: the scale's rows, then the shift's
    Matrix middle;  // likewise
    Matrix scale;   // the network's output
    Matrix factor;  // what the half was multiplied by
  };

  MatrixView used(MatrixView values) const { return values.column_range(0, columns_); }
  MatrixView network_rows(MatrixView values, int network) const;
  void run_networks(int index, MatrixView source, MatrixView shift);

  const Flow& flow_;
  int columns_ = 0;
  std::vector<Matrix> halves_;
  std::vector<Kept> kept_;
  Matrix first_gradient_;
  Matrix middle_gradient_;
};

}  // namespace infill
