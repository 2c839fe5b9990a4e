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

// After condition(): a mixture's guess for a missing number, or its probabilities for a missing
// category. Those from contrasts are linear in them, and so may stray outside 0 to 1.
void expect_outputs(const StoredMixture& stored, const EncodedColumn& column, int position,
                    Posterior& posterior, std::vector<float>& expected);

// The weighted mean of the mixtures' expectations for each missing cell; for a categorical cell,
// the likeliest level.
Fills predict_ensemble(const std::vector<WeightedMixture>& mixtures, const Table& table,
                       bool probabilities, Context& context);

}  // namespace infill
