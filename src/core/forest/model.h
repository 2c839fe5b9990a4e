#pragma once

#include <vector>

#include "core/base/bytes.h"
#include "core/forest/step.h"

// The stored model of the forest method: a head, then one block of bytes for each step. Steps are
// read only when a column has gaps, so that filling one row costs little.
namespace infill {

struct ForestHead {
  ForestRules rules;
  std::uint64_t seed;       // of the noise in best guesses
  std::vector<int> visits;  // the columns, in the order of a sweep
  // By column.
  std::vector<double> starts;
  std::vector<Binning> binnings;
  std::vector<std::vector<int>> predictors;
};

// The blocks of a model: the head, then the steps, sweep after sweep.
Bytes write_head(ForestHead head, const Table& table);
Bytes write_step(ForestStep& step, const ForestHead& head, const Table& table, int column);

// Fills the gaps of any rows, in blocks. `random` serves draws only.
Fills fill_with_forests(const std::vector<Span<std::uint8_t>>& model, const Table& data,
                        bool probabilities, const Random& random, Context& context);

}  // namespace infill
