// Compiles one file of kernels once for each instruction set. Use it like this:
//
//   #include ...  // every header that the kernels need; the kernel file includes nothing
//   #define INFILL_KERNELS "core/simd/example_kernels.h"
//   #include "core/simd/for_each_target.h"
//   void infill::example(float* values) { INFILL_DISPATCH(example)(values); }
//
// The kernels see vector.h and have internal linkage, so the linker can never hand a wide build
// of a shared function to a processor that lacks the instructions.

#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/simd/dispatch.h"

#if INFILL_HAS_WIDE_TARGETS
#include <immintrin.h>
#endif

#define INFILL_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define INFILL_BEGIN_TARGET(features) \
  INFILL_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define INFILL_END_TARGET INFILL_PRAGMA(clang attribute pop)
#else
#define INFILL_BEGIN_TARGET(features) \
  INFILL_PRAGMA(GCC push_options) INFILL_PRAGMA(GCC target(features))
#define INFILL_END_TARGET INFILL_PRAGMA(GCC pop_options)
#endif

// R compiles at -O2, which keeps an array of accumulators in registers only if told to unroll.
#define INFILL_UNROLL INFILL_PRAGMA(GCC unroll 16)
#define INFILL_INLINE inline __attribute__((always_inline))

namespace infill {
namespace {

#define INFILL_VECTOR_BYTES 16
namespace baseline {
#ifndef INFILL_HAS_VECTORS
#include "core/simd/vector.h"
#endif
#include INFILL_KERNELS
}  // namespace baseline
#undef INFILL_VECTOR_BYTES

#if INFILL_HAS_WIDE_TARGETS
#define INFILL_VECTOR_BYTES 32
INFILL_BEGIN_TARGET("avx2,fma,bmi,bmi2,popcnt")
namespace avx2 {
#ifndef INFILL_HAS_VECTORS
#include "core/simd/vector.h"
#endif
#include INFILL_KERNELS
}  // namespace avx2
INFILL_END_TARGET
#undef INFILL_VECTOR_BYTES

#define INFILL_VECTOR_BYTES 64
INFILL_BEGIN_TARGET("avx2,fma,bmi,bmi2,popcnt,avx512f,avx512dq,avx512bw,avx512vl")
namespace avx512 {
#ifndef INFILL_HAS_VECTORS
#include "core/simd/vector.h"
#endif
#include INFILL_KERNELS
}  // namespace avx512
INFILL_END_TARGET
#undef INFILL_VECTOR_BYTES
#endif

}  // namespace
}  // namespace infill

// A folder compiles as one unit, in which another file of kernels may follow.
#define INFILL_HAS_VECTORS
#undef INFILL_KERNELS
