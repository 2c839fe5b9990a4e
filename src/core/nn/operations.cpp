#include "core/nn/operations.h"

#include <algorithm>

#define INFILL_KERNELS "core/nn/operation_kernels.h"
#include "core/simd/for_each_target.h"

namespace infill {

void activate(Activation activation, MatrixView values) {
  INFILL_DISPATCH(apply<false>)(activation, values, values);
}

void chain_activation(Activation activation, MatrixView outputs, MatrixView gradient) {
  INFILL_DISPATCH(apply<true>)(activation, outputs, gradient);
}

void multiply_each(MatrixView factors, MatrixView target) {
  INFILL_DISPATCH(combine<true>)(1, factors, target);
}

void add_scaled(float weight, MatrixView source, MatrixView target) {
  INFILL_DISPATCH(combine<false>)(weight, source, target);
}

void add_column_squares(MatrixView values, float* totals) {
  INFILL_DISPATCH(column_squares)(values, totals);
}

void fill_normal(Random& random, MatrixView values) {
  INFILL_DISPATCH(draw_normal)(random.bits(), values);
}

void fill_dropout(float rate, Random& random, MatrixView values) {
  if (rate == 0) return values.fill(1);
  INFILL_DISPATCH(draw_dropout)(rate, random.bits(), values);
}

void add_gumbel(Random& random, MatrixView values) {
  INFILL_DISPATCH(draw_gumbel)(random.bits(), values);
}

void leak_and_drop(float rate, Random& random, MatrixView values, MatrixView slopes) {
  fill_dropout(rate, random, slopes);
  chain_activation(Activation::leaky_relu, values, slopes);
  multiply_each(slopes, values);
}

void softmax(MatrixView logits, float temperature, MatrixView probabilities, const float* offsets) {
  INFILL_DISPATCH(softmax_forward)(logits, 1 / temperature, offsets, probabilities);
}

void chain_softmax(MatrixView probabilities, float temperature, MatrixView gradient) {
  INFILL_DISPATCH(softmax_backward)(probabilities, 1 / temperature, gradient);
}

int largest_row(MatrixView values, int column) {
  int best = 0;
  float largest = values.at(0, column);
  for (int row = 1; row < values.rows; ++row) {
    best = values.at(row, column) > largest ? row : best;
    largest = std::max(largest, values.at(row, column));
  }
  return best;
}

double cross_entropy(MatrixView logits, int column, int row, float weight, MatrixView gradient) {
  const float largest = logits.at(largest_row(logits, column), column);
  const auto odds = [&](int other) {
    return std::exp(std::max(logits.at(other, column) - largest, -30.0F));
  };
  float total = 0;
  for (int other = 0; other < logits.rows; ++other) total += odds(other);
  for (int other = 0; other < logits.rows; ++other) {
    gradient.at(other, column) += weight * odds(other) / total;
  }
  gradient.at(row, column) -= weight;
  return std::log(total) + largest - logits.at(row, column);
}

}  // namespace infill
