#pragma once

#include <vector>

#include "core/mixture/predict.h"
#include "core/mixture/train.h"

namespace infill {

// What an ensemble would have guessed for each observed cell of the table that it learned from, had
// that cell been missing and its row not learned from. The result is laid out like fills, but for
// the observed cells, with probabilities. `influences` has one entry a mixture.
Fills guess_observed_cells(const std::vector<WeightedMixture>& mixtures,
                           const std::vector<Influence>& influences, const Table& table,
                           Context& context);

}  // namespace infill
