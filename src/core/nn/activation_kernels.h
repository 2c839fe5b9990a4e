// The kernels behind nn/activation.h, compiled once for each instruction set.

constexpr float leak = 0.2F;
constexpr float selu_scale = 1.05070099F;
constexpr float selu_depth = 1.75809934F;  // the scale times alpha

// NaN passes through each of these, so that divergence shows.
INFILL_INLINE Floats output_of(Activation activation, Floats input) {
  switch (activation) {
    case Activation::relu:
      return maximum(Floats{}, input);
    case Activation::leaky_relu:
      return maximum(input * leak, input);
    case Activation::elu:
      return input > 0 ? input : exponential(input) - 1.0F;
    case Activation::selu:
      return input > 0 ? input * selu_scale : exponential(input) * selu_depth - selu_depth;
    case Activation::tanh:
      return hyperbolic_tangent(input);
    default:
      return sigmoid(input);
  }
}

INFILL_INLINE Floats slope_at(Activation activation, Floats output) {
  switch (activation) {
    case Activation::relu:
      return output > 0 ? splat(1.0F) : Floats{};
    case Activation::leaky_relu:
      return output > 0 ? splat(1.0F) : splat(leak);
    case Activation::elu:
      return minimum(splat(1.0F), output + 1.0F);
    case Activation::selu:
      return output > 0 ? splat(selu_scale) : output + selu_depth;
    case Activation::tanh:
      return 1.0F - output * output;
    default:
      return output - output * output;
  }
}

template <bool Chains, Activation Kind>
void apply_one(MatrixView source, MatrixView target) {
  for (int row = 0; row < target.rows; ++row) {
    const float* from = source.row(row);
    float* to = target.row(row);
    for (int column = 0; column < target.columns; column += lanes) {
      const Floats value = load(from + column);
      store(to + column,
            Chains ? load(to + column) * slope_at(Kind, value) : output_of(Kind, value));
    }
  }
}

template <bool Chains>
void apply(Activation activation, MatrixView source, MatrixView target) {
  static constexpr void (*kernels[])(MatrixView, MatrixView) = {
      apply_one<Chains, Activation::relu>, apply_one<Chains, Activation::leaky_relu>,
      apply_one<Chains, Activation::elu>,  apply_one<Chains, Activation::selu>,
      apply_one<Chains, Activation::tanh>, apply_one<Chains, Activation::sigmoid>};
  kernels[static_cast<int>(activation)](source, target);
}
