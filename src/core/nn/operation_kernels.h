// The kernels behind nn/operations.h, compiled once for each instruction set.

template <bool Multiplies>
void combine(float weight, MatrixView source, MatrixView target) {
  for (int row = 0; row < target.rows; ++row) {
    for (int column = 0; column < target.columns; column += lanes) {
      const Floats value = load(source.row(row) + column);
      float* cells = target.row(row) + column;
      store(cells, Multiplies ? load(cells) * value : load(cells) + value * weight);
    }
  }
}

inline void column_squares(MatrixView values, float* totals) {
  for (int column = 0; column < values.columns; column += lanes) {
    Floats total = load(totals + column);
    for (int row = 0; row < values.rows; ++row) {
      total += load(values.row(row) + column) * load(values.row(row) + column);
    }
    store(totals + column, total);
  }
}

// Strictly between 0 and 1: a hash of the key and of each cell's place in the matrix.
INFILL_INLINE Floats uniform_at(std::uint64_t key, const MatrixView& values, int row, int column) {
  using Words = std::uint32_t __attribute__((vector_size(sizeof(Floats))));
  const std::uint32_t place = static_cast<std::uint32_t>(row) * values.columns + column;
  Words bits = __builtin_convertvector(lane_numbers(), Words) + place;
  bits = bits * 0x9e3779b9U + static_cast<std::uint32_t>(key);
  bits = (bits ^ (bits >> 16U) ^ static_cast<std::uint32_t>(key >> 32U)) * 0x85ebca6bU;
  bits = (bits ^ (bits >> 13U)) * 0xc2b2ae35U;
  return (to_floats(__builtin_convertvector(bits >> 9U, Ints)) + 0.5F) * 0x1p-23F;
}

// Box and Muller's method, with the angle on a half circle, where a short series gives its sine.
inline void draw_normal(std::uint64_t key, MatrixView values) {
  const std::uint64_t angle_key = Random(key).bits();
  for (int row = 0; row < values.rows; ++row) {
    for (int column = 0; column < values.columns; column += lanes) {
      const Floats radius = square_root(-2.0F * logarithm(uniform_at(key, values, row, column)));
      const Floats angle = (uniform_at(angle_key, values, row, column) - 0.5F) * 3.14159265F;
      const Floats square = angle * angle;
      const Floats series = ((square * (-1.0F / 5040) + 1.0F / 120) * square - 1.0F / 6) * square;
      store(values.row(row) + column, radius * angle * (series + 1.0F));
    }
  }
}

inline void draw_dropout(float rate, std::uint64_t key, MatrixView values) {
  const Floats kept = splat(1 / (1 - rate));
  for (int row = 0; row < values.rows; ++row) {
    for (int column = 0; column < values.columns; column += lanes) {
      store(values.row(row) + column,
            uniform_at(key, values, row, column) < rate ? Floats{} : kept);
    }
  }
}

inline void draw_gumbel(std::uint64_t key, MatrixView values) {
  for (int row = 0; row < values.rows; ++row) {
    for (int column = 0; column < values.columns; column += lanes) {
      float* cells = values.row(row) + column;
      store(cells, load(cells) - logarithm(-logarithm(uniform_at(key, values, row, column))));
    }
  }
}

inline void softmax_forward(MatrixView logits, float sharpness, const float* offsets,
                            MatrixView probabilities) {
  for (int column = 0; column < logits.columns; column += lanes) {
    Floats peak = splat(-INFINITY);
    for (int row = 0; row < logits.rows; ++row) {
      const Floats logit = load(logits.row(row) + column) + (offsets != nullptr ? offsets[row] : 0);
      store(probabilities.row(row) + column, logit);
      peak = maximum(peak, logit);
    }
    Floats total{};
    for (int row = 0; row < logits.rows; ++row) {
      // The floor keeps the gradients that these probabilities multiply clear of denormal numbers.
      const Floats power = (load(probabilities.row(row) + column) - peak) * sharpness;
      const Floats odds = exponential(maximum(splat(-25.0F), power));
      store(probabilities.row(row) + column, odds);
      total += odds;
    }
    const Floats scale = 1.0F / total;
    for (int row = 0; row < logits.rows; ++row) {
      store(probabilities.row(row) + column, load(probabilities.row(row) + column) * scale);
    }
  }
}

inline void softmax_backward(MatrixView probabilities, float sharpness, MatrixView gradient) {
  for (int column = 0; column < probabilities.columns; column += lanes) {
    Floats mean{};
    for (int row = 0; row < probabilities.rows; ++row) {
      mean += load(probabilities.row(row) + column) * load(gradient.row(row) + column);
    }
    for (int row = 0; row < probabilities.rows; ++row) {
      float* cells = gradient.row(row) + column;
      store(cells, load(probabilities.row(row) + column) * (load(cells) - mean) * sharpness);
    }
  }
}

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
    case Activation::selu:
      return input > 0 ? input * selu_scale : exponential(input) * selu_depth - selu_depth;
    default:
      return hyperbolic_tangent(input);
  }
}

INFILL_INLINE Floats slope_at(Activation activation, Floats output) {
  switch (activation) {
    case Activation::relu:
      return output > 0 ? splat(1.0F) : Floats{};
    case Activation::leaky_relu:
      return output > 0 ? splat(1.0F) : splat(leak);
    case Activation::selu:
      return output > 0 ? splat(selu_scale) : output + selu_depth;
    default:
      return 1.0F - output * output;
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
      apply_one<Chains, Activation::selu>, apply_one<Chains, Activation::tanh>};
  kernels[static_cast<int>(activation)](source, target);
}
