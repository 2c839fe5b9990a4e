#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/base/table.h"
#include "core/mixture/stored_mixture.h"

namespace infill {

struct WeightedMixture {
  StoredMixture stored;
  std::vector<float> weights;  // one a column; over the mixtures of an ensemble they sum to 1
};

// The weighted mean of the mixtures' expectations for each missing cell; for a categorical cell,
// the likeliest level.
Fills predict_ensemble(const std::vector<WeightedMixture>& mixtures, const Table& table,
                       bool probabilities, Context& context);

}  // namespace infill
