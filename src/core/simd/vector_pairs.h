// For a file of kernels to include. Within the namespace `paired`, `Floats` is two vectors that act
// as one of up to 16 lanes. Where loops are short and each step waits for the last, that halves the
// cost of looping and fills the waits.

#if INFILL_VECTOR_BYTES == 64
namespace paired {}
#else
struct VectorPair {
  Floats low;
  Floats high;
};

#define INFILL_PAIR_OPERATOR(op)                                              \
  INFILL_INLINE VectorPair operator op(VectorPair first, VectorPair second) { \
    return {first.low op second.low, first.high op second.high};              \
  }                                                                           \
  INFILL_INLINE VectorPair operator op(VectorPair first, float second) {      \
    return {first.low op second, first.high op second};                       \
  }                                                                           \
  INFILL_INLINE VectorPair operator op(float first, VectorPair second) {      \
    return {first op second.low, first op second.high};                       \
  }                                                                           \
  INFILL_INLINE void operator op##=(VectorPair& first, VectorPair second) {   \
    first = first op second;                                                  \
  }
INFILL_PAIR_OPERATOR(+)
INFILL_PAIR_OPERATOR(-)
INFILL_PAIR_OPERATOR(*)
INFILL_PAIR_OPERATOR(/)
#undef INFILL_PAIR_OPERATOR

INFILL_INLINE VectorPair operator-(VectorPair pair) { return {-pair.low, -pair.high}; }
INFILL_INLINE VectorPair minimum(VectorPair first, VectorPair second) {
  return {minimum(first.low, second.low), minimum(first.high, second.high)};
}
INFILL_INLINE VectorPair maximum(VectorPair first, VectorPair second) {
  return {maximum(first.low, second.low), maximum(first.high, second.high)};
}
INFILL_INLINE VectorPair square_root(VectorPair pair) {
  return {square_root(pair.low), square_root(pair.high)};
}
INFILL_INLINE VectorPair exponential(VectorPair pair) {
  return {exponential(pair.low), exponential(pair.high)};
}
INFILL_INLINE VectorPair logarithm(VectorPair pair) {
  return {logarithm(pair.low), logarithm(pair.high)};
}
INFILL_INLINE unsigned less_bits(VectorPair first, VectorPair second) {
  return less_bits(first.low, second.low) | less_bits(first.high, second.high) << lanes;
}
INFILL_INLINE float sum(VectorPair pair) { return sum(pair.low + pair.high); }

INFILL_INLINE VectorPair load_pair(const float* source) {
  return {load(source), load(source + lanes)};
}
INFILL_INLINE VectorPair splat_pair(float value) { return {splat(value), splat(value)}; }
INFILL_INLINE void store(float* target, VectorPair pair) {
  store(target, pair.low);
  store(target + lanes, pair.high);
}

namespace paired {
using Floats = VectorPair;
constexpr int lanes = sizeof(VectorPair) / sizeof(float);
INFILL_INLINE Floats load(const float* source) { return load_pair(source); }
INFILL_INLINE Floats splat(float value) { return splat_pair(value); }
}  // namespace paired
#endif
