// The kernels behind nn/optimiser.h, compiled once for each instruction set.

// The averages of an unused parameter decay towards denormal numbers, which are slow to work with.
INFILL_INLINE Floats decayed(const float* average, float decay, Floats latest) {
  const Floats updated = load(average) * decay + latest * (1 - decay);
  return absolute(updated) < 1e-30F ? Floats{} : updated;
}

inline void rms_prop_step(float rate, float epsilon, std::size_t size, float* parameters,
                          float* gradients, float* squares) {
  for (std::size_t index = 0; index < size; index += lanes) {
    const Floats gradient = load(gradients + index);
    const Floats square = decayed(squares + index, RmsProp::decay, gradient * gradient);
    const Floats move = gradient * rate / (square_root(square) + epsilon);
    store(parameters + index, load(parameters + index) - move);
    store(squares + index, square);
    store(gradients + index, Floats{});
  }
}

inline void adam_step(AdamOptions options, std::size_t size, float* parameters, float* gradients,
                      float* means, float* squares) {
  for (std::size_t index = 0; index < size; index += lanes) {
    const Floats parameter = load(parameters + index);
    Floats gradient = load(gradients + index) + parameter * options.weight_decay;
    gradient = minimum(splat(options.clip), maximum(splat(-options.clip), gradient));
    const Floats mean = decayed(means + index, options.mean_decay, gradient);
    const Floats square = decayed(squares + index, options.square_decay, gradient * gradient);
    const Floats move = mean * options.learning_rate / (square_root(square) + options.epsilon);
    // Weight decay alone would shrink a parameter without end.
    store(parameters + index, absolute(parameter - move) < 1e-12F ? Floats{} : parameter - move);
    store(means + index, mean);
    store(squares + index, square);
    store(gradients + index, Floats{});
  }
}

inline void move_towards(const float* target, float share, std::size_t size, float* average) {
  for (std::size_t index = 0; index < size; index += lanes) {
    store(average + index, decayed(average + index, 1 - share, load(target + index)));
  }
}
