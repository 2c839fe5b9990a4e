#include "core/nn/activation.h"

#define INFILL_KERNELS "core/nn/activation_kernels.h"
#include "core/simd/for_each_target.h"

namespace infill {

void activate(Activation activation, MatrixView values) {
  INFILL_DISPATCH(apply<false>)(activation, values, values);
}

void chain_activation(Activation activation, MatrixView outputs, MatrixView gradient) {
  INFILL_DISPATCH(apply<true>)(activation, outputs, gradient);
}

}  // namespace infill
