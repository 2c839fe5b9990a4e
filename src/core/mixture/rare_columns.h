#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/mixture/encoding.h"

// A step of EM moves a column's regression by the share of the rows that observe it. For a rarely
// observed column, training would end about where it began, so it must begin near the answer.
namespace infill {

// Fills the gaps of the `rare` columns in `filled` by ridge regressions on the other features, each
// learnt from the rows that observe it. Columns earlier in `rare` may predict later ones. Returns
// the covariance that these fills lack, per row of the table, as a lower triangle.
std::vector<float> regress_rare_columns(const Table& table, const std::vector<int>& rare,
                                        const MixtureEncoding& encoding, Rows& filled,
                                        Context& context);

}  // namespace infill
