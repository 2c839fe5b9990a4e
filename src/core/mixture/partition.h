#pragma once

#include <vector>

#include "core/base/random.h"
#include "core/mixture/encoding.h"

namespace infill {

// A random split of complete rows into `groups` compact groups, a power of two, as the start of a
// mixture. Returns the group of each row in `chosen`. Groups with near numbers lie near each other,
// so a row has business with few blocks of a mixture.
std::vector<int> partition_rows(const MixtureEncoding& encoding, const Rows& rows,
                                const std::vector<int>& chosen, int groups, Random& random);

}  // namespace infill
