#include "core/tree/split.h"

#include <algorithm>
#include <utility>

#define INFILL_KERNELS "core/tree/split_kernels.h"
#include "core/simd/for_each_target.h"

namespace infill {

SplitSearch split_search() { return INFILL_DISPATCH(find_split); }

}  // namespace infill
