#include "core/matching/cell_optimiser.h"

#include <algorithm>
#include <cmath>

namespace infill {

CellOptimiser::CellOptimiser(Points& points, float epsilon)
    : epsilon_(epsilon),
      points_(points),
      squares_(points.values.size()),
      sums_(points.values.size()),
      last_iterations_(points.count()),
      averaged_counts_(points.count()) {}

void CellOptimiser::step(int row, int iteration, float rate, MatrixView gradient, int column,
                         bool averaged) {
  const int steps = std::clamp(iteration - last_iterations_[row], 1, 2000);
  const float kept = std::pow(RmsProp::decay, static_cast<float>(steps));
  last_iterations_[row] = iteration;
  averaged_counts_[row] += static_cast<int>(averaged);
  float* point = points_.point(row);
  float* squares = squares_.data() + (point - points_.values.data());
  float* sums = sums_.data() + (point - points_.values.data());
  for (const Gap& gap : points_.gaps(row)) {
    for (int feature = gap.first; feature < gap.end(); ++feature) {
      const float slope = gradient.at(feature, column);
      squares[feature] = kept * squares[feature] + (1 - RmsProp::decay) * slope * slope + 1e-28F;
      point[feature] -= rate * slope / (std::sqrt(squares[feature]) + epsilon_);
    }
    project(gap, point);
    if (!averaged) continue;
    for (int feature = gap.first; feature < gap.end(); ++feature) sums[feature] += point[feature];
  }
}

void CellOptimiser::finish() {
  for (int row = 0; row < points_.count(); ++row) {
    if (averaged_counts_[row] == 0) continue;
    float* point = points_.point(row);
    const float* sums = sums_.data() + (point - points_.values.data());
    for (const Gap& gap : points_.gaps(row)) {
      for (int feature = gap.first; feature < gap.end(); ++feature) {
        point[feature] = sums[feature] / static_cast<float>(averaged_counts_[row]);
      }
    }
  }
}

}  // namespace infill
