#pragma once

#include <vector>

namespace infill {

// An increasing map from a numeric column to a scale on which it looks more like a mixture of
// Gaussians. The default is the identity.
struct Warp {
  // The curve (asinh((value - centre) / spread) - shift) / scale is a logarithm when its centre
  // lies at one end of the column, and tames both tails when it lies inside. No spread, no curve.
  double centre = 0;
  double spread = 0;
  double shift = 0;
  double scale = 1;

  double forward(double value) const;
};

// There is a curve only if it raises the log likelihood of a Gaussian by `least_gain` a value, or
// if a few wild values make nearly all of the variance.
Warp choose_warp(std::vector<double> values, double least_gain);

}  // namespace infill
