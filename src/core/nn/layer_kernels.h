// The kernels behind nn/layers.h, compiled once for each instruction set.

inline void row_moments(MatrixView values, float* means, float* inverse_deviations) {
  const auto count = static_cast<float>(values.columns);
  for (int row = 0; row < values.rows; ++row) {
    // Sums about the first value lose no digits to a large mean.
    const float origin = values.at(row, 0);
    Floats total{};
    Floats squares{};
    for (int column = 0; column < values.columns; column += lanes) {
      const Floats gap =
          first_lanes(load(values.row(row) + column) - origin, values.columns - column);
      total += gap;
      squares += gap * gap;
    }
    const float mean = sum(total) / count;
    means[row] = origin + mean;
    inverse_deviations[row] =
        1 / std::sqrt(std::max(sum(squares) / count - mean * mean, 0.0F) + 1e-5F);
  }
}

inline void normalise(BatchNorm layer, const float* parameters, MatrixView input,
                      MatrixView output) {
  for (int row = 0; row < layer.size; ++row) {
    const float scale = layer.learns_scale ? parameters[row] : 1;
    const float slope = scale * parameters[3 * layer.size + row];
    const float shift = parameters[layer.size + row] - slope * parameters[2 * layer.size + row];
    for (int column = 0; column < input.columns; column += lanes) {
      store(output.row(row) + column, load(input.row(row) + column) * slope + shift);
    }
  }
}

// With x the standardised input: input gradient = slope * (g - mean(g) - x * mean(g * x)).
inline void chain_normalise(BatchNorm layer, const float* parameters, MatrixView input,
                            MatrixView gradient, float* parameter_gradients) {
  const auto count = static_cast<float>(input.columns);
  for (int row = 0; row < layer.size; ++row) {
    const float mean = parameters[2 * layer.size + row];
    const float inverse = parameters[3 * layer.size + row];
    Floats total{};
    Floats products{};
    for (int column = 0; column < input.columns; column += lanes) {
      const Floats value = load(gradient.row(row) + column);
      total += first_lanes(value, input.columns - column);
      products +=
          first_lanes(value * (load(input.row(row) + column) - mean), input.columns - column);
    }
    const float by_scale = sum(products) * inverse;
    const float by_shift = sum(total);
    if (layer.learns_scale) parameter_gradients[row] += by_scale;
    parameter_gradients[layer.size + row] += by_shift;
    const float slope = (layer.learns_scale ? parameters[row] : 1) * inverse;
    for (int column = 0; column < input.columns; column += lanes) {
      const Floats along = (load(input.row(row) + column) - mean) * (inverse * by_scale / count);
      float* cells = gradient.row(row) + column;
      store(cells, (load(cells) - by_shift / count - along) * slope);
    }
  }
}

inline void advance_cell(LstmStep step, MatrixView hidden) {
  const std::ptrdiff_t part = hidden.rows * step.gates.stride;
  for (int row = 0; row < hidden.rows; ++row) {
    for (int column = 0; column < hidden.columns; column += lanes) {
      float* gates = step.gates.row(row) + column;
      const Floats input = sigmoid(load(gates));
      const Floats candidate = hyperbolic_tangent(load(gates + part));
      const Floats forget = sigmoid(load(gates + 2 * part) + 1.0F);
      const Floats output = sigmoid(load(gates + 3 * part));
      const Floats cell = forget * load(step.previous_cell.row(row) + column) + input * candidate;
      store(gates, input);
      store(gates + part, candidate);
      store(gates + 2 * part, forget);
      store(gates + 3 * part, output);
      store(step.cell.row(row) + column, cell);
      store(hidden.row(row) + column, output * hyperbolic_tangent(cell));
    }
  }
}

inline void chain_cell(LstmStep step, MatrixView hidden_gradient, MatrixView cell_gradient) {
  const std::ptrdiff_t part = step.cell.rows * step.gates.stride;
  for (int row = 0; row < step.cell.rows; ++row) {
    for (int column = 0; column < step.cell.columns; column += lanes) {
      float* gates = step.gates.row(row) + column;
      const Floats input = load(gates);
      const Floats candidate = load(gates + part);
      const Floats forget = load(gates + 2 * part);
      const Floats output = load(gates + 3 * part);
      const Floats squashed = hyperbolic_tangent(load(step.cell.row(row) + column));
      const Floats by_squashed = load(hidden_gradient.row(row) + column) * output;
      const Floats by_cell =
          load(cell_gradient.row(row) + column) + by_squashed * (1.0F - squashed * squashed);
      const Floats previous = load(step.previous_cell.row(row) + column);
      store(gates, by_cell * candidate * input * (1.0F - input));
      store(gates + part, by_cell * input * (1.0F - candidate * candidate));
      store(gates + 2 * part, by_cell * previous * forget * (1.0F - forget));
      store(gates + 3 * part, by_squashed * squashed * (1.0F - output));
      store(cell_gradient.row(row) + column, by_cell * forget);
    }
  }
}

// exp(-L1 distance) from one member to a vector of members. The cap on the distance keeps products
// with the result clear of denormal numbers.
INFILL_INLINE Floats closeness(const MatrixView& features, int member, int column) {
  Floats distance{};
  for (int row = 0; row < features.rows; ++row) {
    distance += absolute(load(features.row(row) + column) - features.at(row, member));
  }
  return exponential(-minimum(splat(30.0F), distance));
}

inline void sum_closeness(MatrixView features, float* totals) {
  for (int column = 0; column < features.columns; column += lanes) {
    Floats total{};
    for (int member = 0; member < features.columns; ++member) {
      total += closeness(features, member, column);
    }
    store(totals + column, total);
  }
}

// A pair's closeness enters the totals of both its members.
inline void chain_closeness(MatrixView features, const float* total_gradient, MatrixView gradient) {
  constexpr int group = 32;
  gradient.fill(0);
  for (int column = 0; column < features.columns; column += lanes) {
    for (int first = 0; first < features.columns; first += group) {
      const int count = std::min(group, features.columns - first);
      Floats pulls[group];
      for (int index = 0; index < count; ++index) {
        pulls[index] = closeness(features, first + index, column) *
                       (load(total_gradient + column) + total_gradient[first + index]);
      }
      for (int row = 0; row < features.rows; ++row) {
        const Floats own = load(features.row(row) + column);
        Floats up{};
        Floats down{};
        for (int index = 0; index < count; ++index) {
          const float other = features.at(row, first + index);
          up = own < other ? up + pulls[index] : up;
          down = own > other ? down + pulls[index] : down;
        }
        store(gradient.row(row) + column, load(gradient.row(row) + column) + up - down);
      }
    }
  }
}
