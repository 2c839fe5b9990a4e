#pragma once

#include <vector>

#include "core/base/random.h"
#include "core/base/table.h"

namespace infill {

// The Bayesian bootstrap (Rubin, 1981), which unlike the plain one never drops a rare level: for
// each of `rows`, its sampling weight times an exponential draw that its cluster shares.
// `inflation` mixes in that share of half the draw's square, which raises only the variance.
std::vector<double> bootstrap_weights(const Table& table, const std::vector<int>& rows,
                                      Random& random, double inflation = 0);

// The plain bootstrap: how often each of `count` rows is drawn.
std::vector<double> bootstrap_counts(int count, Random& random);

// The Bayesian bootstrap one draw at a time, for items of which few are ever drawn: an item that is
// drawn goes back twice.
class PolyaUrn {
 public:
  // One of 0 to count - 1. `count` is the same in every call.
  int draw(int count, Random& random) {
    const int ball = random.below(count + static_cast<int>(drawn_.size()));
    const int item = ball < count ? ball : drawn_[ball - count];
    drawn_.push_back(item);
    return item;
  }

 private:
  std::vector<int> drawn_;
};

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
