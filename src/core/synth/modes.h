#pragma once

#include <vector>

#include "core/base/random.h"

// The modes of one numeric column: a mixture of Gaussians in one dimension.
namespace infill {

struct Mode {
  double mean = 0;
  double deviation = 1;
  // The log of the mode's responsibility for a value at its mean, up to a shared constant.
  double log_height = 0;
};

// CTGAN's: variational, with a stick-breaking prior, and without the modes of little weight.
std::vector<Mode> fit_variational_modes(const std::vector<double>& sorted, Random& random);
// TGAN's: five modes of maximum likelihood.
std::vector<Mode> fit_plain_modes(const std::vector<double>& sorted, Random& random);

// Sets a share for each mode, and returns the log of their total before they were normalised.
double responsibilities(const std::vector<Mode>& modes, double value,
                        std::vector<double>& posteriors);

}  // namespace infill
