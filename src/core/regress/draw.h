#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/base/random.h"
#include "core/regress/model.h"

namespace infill {

// A random draw of `column` for each of the rows. A matched draw is one of the nearest `donors`.
std::vector<double> draw_from(const Regression& model, const Table& table, int column,
                              const std::vector<int>& rows, int donors, Random& random,
                              Context& context);

}  // namespace infill
