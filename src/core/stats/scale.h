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

// In the order of `scale_names` in R/sampler-describe.R.
enum class Link { identity, log, root, logit, asinh };

// Keeps the links finite at and beyond the ends of their domains.
constexpr double least_argument = 1e-15;

inline double unit_argument(double argument) {
  return std::clamp(argument, least_argument, 1 - least_argument);
}

// asinh() and sinh() are written out, which is several times as fast, and as good at this
// precision.
inline double apply_link(Link link, double argument) {
  switch (link) {
    case Link::log:
      return std::log(std::max(argument, least_argument));
    case Link::root:
      return std::sqrt(std::max(argument, 0.0));
    case Link::logit:
      return -std::log(1 / unit_argument(argument) - 1);
    case Link::asinh:
      return std::copysign(std::log(std::abs(argument) + std::sqrt(argument * argument + 1)),
                           argument);
    default:
      return argument;
  }
}

inline double invert_link(Link link, double linked) {
  if (link == Link::identity) return linked;
  if (link == Link::root) return linked * std::abs(linked);
  const double power = std::exp(linked);
  if (link == Link::log) return power;
  return link == Link::logit ? 1 / (1 + 1 / power) : (power - 1 / power) / 2;
}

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
  // A further sample would hardly pass these, wild values aside.
  double low_fence = 0;
  double high_fence = 0;

  double forward(double value) const {
    return (apply_link(link, (value - origin) / width) - centre) * factor;
  }
  double backward(double scaled) const {
    return origin + invert_link(link, scaled / factor + centre) * width;
  }
  double log_slope(double value) const;
  // Wild values lie several ranges away, so anything between tells them from the others.
  double least_tame() const { return backward(2 * lowest - highest); }
  double greatest_tame() const { return backward(2 * highest - lowest); }
  float tamed(double value) const {
    return static_cast<float>(std::clamp(forward(value), lowest, highest));
  }
};

constexpr int most_scales = 4;

// The scales that a column could be modelled on, the one that makes it most nearly normal first.
// `values` ascend, and there is at least one.
std::vector<Scale> candidate_scales(const std::vector<double>& values, const Support& support);

}  // namespace infill
