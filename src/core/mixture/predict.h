#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/base/table.h"
#include "core/mixture/stored_bank.h"

namespace infill {

struct WeightedBank {
  StoredBank stored;
  std::vector<float> weights;  // one a column; over the banks of an ensemble they sum to 1
};

// The weighted mean of the banks' expectations for each missing cell; for a categorical cell, the
// likeliest level.
Fills predict_mixture(const std::vector<WeightedBank>& banks, const Table& table, bool shares,
                      Context& context);

}  // namespace infill
