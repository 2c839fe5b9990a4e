#pragma once

#include <vector>

#include "core/base/random.h"

namespace infill {

// Rows to learn from, each with its weight.
struct WeightedRows {
  std::vector<int> rows;
  std::vector<double> weights;
};

// At most `count` of the rows: one at random from each of as many stretches.
WeightedRows at_most(int count, const WeightedRows& sample, Random& random);

// `count` rows, each about as often as its share of the weight says, by systematic resampling.
std::vector<int> resample_rows(int count, const WeightedRows& sample, Random& random);

}  // namespace infill
