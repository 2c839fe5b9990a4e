#pragma once

#include "core/base/matrix.h"
#include "core/base/random.h"

// Steps of a network that have no parameters.
namespace infill {

// The leaky ReLU has slope 0.2 below zero.
enum class Activation { relu, leaky_relu, selu, tanh };

void activate(Activation activation, MatrixView values);

// Turns the gradient of an activation's outputs into that of its inputs. Every slope follows from
// the output, so the inputs need not be kept.
void chain_activation(Activation activation, MatrixView outputs, MatrixView gradient);

// target *= factors
void multiply_each(MatrixView factors, MatrixView target);
// target += weight * source
void add_scaled(float weight, MatrixView source, MatrixView target);

// totals[j] += the sum of the squares in column j. `totals` is padded like a row.
void add_column_squares(MatrixView values, float* totals);

// Each takes one key from `random`, and gives the same draws under every instruction set.
void fill_normal(Random& random, MatrixView values);
// 0 with probability `rate`, or else 1 / (1 - rate).
void fill_dropout(float rate, Random& random, MatrixView values);
// Afterwards, a column's largest row is a draw from the softmax of what the column held before.
void add_gumbel(Random& random, MatrixView values);

// A leaky ReLU with dropout. `slopes` receives what each value was multiplied by.
void leak_and_drop(float rate, Random& random, MatrixView values, MatrixView slopes);

// Down each column, probabilities = softmax((logits + offsets) / temperature). `offsets` is null or
// has a value for each row. The two views may be the same.
void softmax(MatrixView logits, float temperature, MatrixView probabilities,
             const float* offsets = nullptr);
// Turns the gradient of the probabilities into that of the logits.
void chain_softmax(MatrixView probabilities, float temperature, MatrixView gradient);

// The first row with the largest value in this column.
int largest_row(MatrixView values, int column);

// -log softmax(column of logits)[row]. Adds `weight` times its gradient to that column.
double cross_entropy(MatrixView logits, int column, int row, float weight, MatrixView gradient);

}  // namespace infill
