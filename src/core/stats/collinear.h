#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/base/table.h"

namespace infill {

// For each column, the others whose values or codes correlate with it by `threshold` or more, in
// either direction, over the usable rows where both are observed. So is a factor the alias of a
// column that holds the same categories under other codes.
std::vector<std::vector<int>> find_collinear(const Table& table, const std::vector<int>& rows,
                                             double threshold, Context& context);

// Whether `fine` decides the factor `coarse` in all of `rows` that hold both, and in too many for
// chance: each of its levels has one class, as cities have a country, or it is a number and the
// classes are cuts of it.
bool decides(const Table& table, const std::vector<int>& rows, int fine, int coarse);

}  // namespace infill
