// The elementwise part of a coupling. Each kernel covers the cells of its last argument.

// Holds a coupling's factor between exp(-2) and exp(2).
constexpr float clamp_scale = 2 * 0.636F;

// Abramowitz and Stegun's polynomial 4.4.49 on [0, 1], and atan(x) = pi / 2 - atan(1 / x) above.
INFILL_INLINE Floats arc_tangent(Floats value) {
  const Floats size = absolute(value);
  const Floats small = minimum(size, 1.0F / size);
  const Floats square = small * small;
  Floats series = square * 0.0028662257F - 0.0161657367F;
  series = series * square + 0.0429096138F;
  series = series * square - 0.0752896400F;
  series = series * square + 0.1065626393F;
  series = series * square - 0.1420889944F;
  series = series * square + 0.1999355085F;
  series = series * square - 0.3333314528F;
  const Floats angle = (series * square + 1.0F) * small;
  const Floats whole = size > 1.0F ? 1.57079633F - angle : angle;
  return value < 0 ? -whole : whole;
}

inline void add_scaled(MatrixView half, MatrixView scale, MatrixView factor, MatrixView result) {
  for (int row = 0; row < result.rows; ++row) {
    for (int column = 0; column < result.columns; column += lanes) {
      const Floats times = exponential(arc_tangent(load(&scale.at(row, column))) * clamp_scale);
      float* target = &result.at(row, column);
      store(&factor.at(row, column), times);
      store(target, load(target) + load(&half.at(row, column)) * times);
    }
  }
}

// Replaces `scale` with its gradient, and the gradient of the result with that of `half`.
inline void chain_scaled(MatrixView half, MatrixView factor, MatrixView scale,
                         MatrixView gradient) {
  for (int row = 0; row < gradient.rows; ++row) {
    for (int column = 0; column < gradient.columns; column += lanes) {
      const Floats through = load(&gradient.at(row, column)) * load(&factor.at(row, column));
      const Floats raw = load(&scale.at(row, column));
      const Floats slope = clamp_scale / (raw * raw + 1.0F);
      store(&scale.at(row, column), through * load(&half.at(row, column)) * slope);
      store(&gradient.at(row, column), through);
    }
  }
}
