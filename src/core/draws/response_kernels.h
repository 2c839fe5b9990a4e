// Compiled once for each instruction set: see core/simd/for_each_target.h.

// Turns predictions of `targets` into likelihoods. Errors follow Student's t with 31 degrees of
// freedom: all but normal, and never zero for an outlier. Far out the density falls more slowly
// still, so that single precision can hold it.
inline void to_likelihoods(const std::vector<float>& targets, float precision,
                           std::vector<float>& predictions) {
  constexpr float farthest = 30;
  constexpr float least_tail = 1e-12F;
  for (std::size_t row = 0; row < predictions.size(); row += lanes) {
    const Floats error = (load(&targets[row]) - load(&predictions[row])) * precision;
    const Floats inverse = 1.0F / (error * error * (1.0F / 29) + 1.0F);
    Floats density = maximum(inverse, splat(1 / farthest));
    INFILL_UNROLL
    for (int squarings = 0; squarings < 4; ++squarings) density *= density;
    const Floats tail = minimum(maximum(inverse * farthest, splat(least_tail)), splat(1.0F));
    store(&predictions[row], density * tail);
  }
}
