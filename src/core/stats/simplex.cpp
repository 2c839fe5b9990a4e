#include "core/stats/simplex.h"

namespace infill {

// Moves weight from the learner with the steepest slope to the one with the lowest, as far as
// pays, until the slopes of all weighted learners agree.
std::vector<double> stacking_weights(const double* gram, int size) {
  const auto at = [&](int row, int column) { return gram[row * size + column]; };
  std::vector<double> weights(size, 1.0 / size);
  std::vector<double> slopes(size, 0.0);
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < size; ++column) slopes[row] += at(row, column) / size;
  }
  for (int step = 0; step < 50 * size; ++step) {
    const auto to =
        static_cast<int>(std::min_element(slopes.begin(), slopes.end()) - slopes.begin());
    int from = to;
    for (int index = 0; index < size; ++index) {
      if (weights[index] > 0 && slopes[index] > slopes[from]) from = index;
    }
    const double gap = slopes[from] - slopes[to];
    if (gap <= 1e-7 * at(to, to)) break;
    const double curvature = at(from, from) + at(to, to) - 2 * at(from, to);
    const double moved = gap < curvature * weights[from] ? gap / curvature : weights[from];
    weights[from] -= moved;
    weights[to] += moved;
    for (int index = 0; index < size; ++index) {
      slopes[index] += moved * (at(to, index) - at(from, index));
    }
  }
  return weights;
}

}  // namespace infill
