#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/base/random.h"
#include "core/regress/model.h"

// What the forest method settles before it grows a column's trees.
namespace infill {

// For each column, at most `count` of the others: those most strongly associated with it.
std::vector<std::vector<int>> choose_predictors(const Table& data, int count, Random random,
                                                Context& context);

// A ridge regression of a numeric column. Trees flatten a straight line, which would bias slopes
// estimated from draws, so they learn only what this leaves. `weights` go by table row.
// A column with a point mass, such as many zeros, gets a flat trend, so that draws can hit it.
Regression fit_trend(const Table& table, int column, const std::vector<int>& predictors,
                     const std::vector<int>& rows, const std::vector<double>& weights,
                     Context& context);

}  // namespace infill
