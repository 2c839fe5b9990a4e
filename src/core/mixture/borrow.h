#pragma once

#include "core/mixture/encoding.h"
#include "core/mixture/mixture.h"

namespace infill {

// A column may never be observed in some part of the table, as puberty stages are not in infants.
// A component there would fall back on the whole column's probabilities. This adds the levels of
// the nearest rows that have one to its statistics. `filled` has no missing feature.
void borrow_multinomials(const Mixture& mixture, const MixtureEncoding& encoding,
                         const Rows& filled, Entry* statistics);

}  // namespace infill
