// Compiled once for each instruction set: see core/simd/for_each_target.h.

INFILL_INLINE Floats evaluate(const Atom& atom, const float* values) {
  const Floats own = load(values);
  const Floats raw = atom.is_indicator() ? (own == atom.low ? splat(1.0F) : Floats{})
                                         : minimum(maximum(own, splat(atom.low)), splat(atom.high));
  return (raw - atom.centre) * atom.factor;
}

inline void add_feature(const Feature feature, const float* first, const float* second,
                        float coefficient, int count, float* target) {
  if (feature.is_plain()) {
    for (int row = 0; row < count; row += lanes) {
      store(target + row, load(target + row) + coefficient * load(first + row));
    }
    return;
  }
  for (int row = 0; row < count; row += lanes) {
    Floats term = coefficient * evaluate(feature.first, first + row);
    if (feature.is_product()) term *= evaluate(feature.second, second + row);
    store(target + row, load(target + row) + term);
  }
}
