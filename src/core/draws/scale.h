#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/draws/support.h"

namespace infill {

// In the order of `scale_names` in R/sampler.R.
enum class Link : std::int64_t { identity, log, root, logit, asinh };

// An increasing map to a scale on which a column has mean 0 and variance 1:
// (link((value - origin) / width) - centre) * factor. A negative width mirrors the link.
struct Scale {
  Link link = Link::identity;
  double origin = 0;
  double width = 1;
  double centre = 0;
  double factor = 1;
  // Regressions read a value beyond these as if it lay on them, so a wild one has no leverage.
  double lowest = 0;
  double highest = 0;

  double forward(double value) const;
  double backward(double scaled) const;
  double log_slope(double value) const;
  float tamed(double value) const {
    return static_cast<float>(std::clamp(forward(value), lowest, highest));
  }
};

constexpr int most_scales = 4;

// The scales that a column could be modelled on, the one that makes it most nearly normal first.
// `values` ascend, and there is at least one.
std::vector<Scale> candidate_scales(const std::vector<double>& values, const Support& support);

}  // namespace infill
