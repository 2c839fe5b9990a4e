#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace infill {

// The values that a numeric column can hold between its limits, on the encoded scale.
struct Support {
  // Where 0 lies, and 1 for a column in the unit interval. NaN if that means nothing.
  double zero = std::numeric_limits<double>::quiet_NaN();
  double one = std::numeric_limits<double>::quiet_NaN();
  double step = 0;  // of the grid through `anchor`; 0 if there is none
  double anchor = 0;
  std::vector<double> codes;  // ascending; if there are any, no other value is possible

  double nearest(double value) const {
    if (codes.empty()) {
      return step > 0 ? anchor + step * std::rint((value - anchor) / step) : value;
    }
    std::size_t below = 0;
    for (std::size_t index = 1; index < codes.size(); ++index) {
      below += static_cast<std::size_t>(2 * value > codes[index - 1] + codes[index]);
    }
    return codes[below];
  }
};

}  // namespace infill
