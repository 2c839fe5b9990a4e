#pragma once

#include <functional>
#include <vector>

#include "check.h"
#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/random.h"
#include "core/base/table.h"
#include "core/nn/dense.h"

namespace infill::test {

Context with_threads(int threads);

// A table that owns its cells.
struct Data {
  std::vector<Values> columns;
  std::vector<int> levels;

  void add(const Values& column, int level_count = 0);
  // A view, valid while this lives.
  Table table() const;
};

// Two linked factors, a number that follows one of them, a second that follows the first, and an
// amount that is zero in one group. The numbers are standardised, as the core receives them.
Data known_joint(int rows);

Values generate(int count, const std::function<double(int index)>& value);
// Normal numbers that a float holds exactly.
Values normal_values(int count, Random& random, double deviation = 1);

// Both go row after row.
Matrix as_matrix(const Values& values, int rows);
Values values_of(MatrixView matrix);

Parameters as_parameters(const Values& values);
Values values_of(const Parameters& parameters, std::size_t count);
void add_to(Parameters& parameters, const Values& shift);

double mean(const Values& values);
double deviation(const Values& values);
double correlation(const Values& first, const Values& second);
double dot(const Values& first, const Values& second);
// first + factor * second
Values plus(Values first, const Values& second, double factor = 1);

using Loss = std::function<double(const Values& point)>;

double central_difference(const Loss& loss, const Values& point, const Values& direction,
                          double step);
Values unit_vector(std::size_t size, std::size_t index);

// The largest gap between a gradient and the central differences of a loss in single precision,
// relative to the size of each element. A kink may fall within a step, so each element takes the
// best of several.
double gradient_error(const Loss& loss, const Values& point, const Values& gradient);

// A shift of a new network's parameters, whose zero biases and equal attention would hide mistakes.
Values away_from_start(std::size_t size);

}  // namespace infill::test
