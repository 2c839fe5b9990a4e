#pragma once

#include <cmath>
#include <vector>

#include "core/matching/points.h"
#include "core/nn/optimiser.h"

namespace infill {

// The share of its rate that gives RMSprop steps of even size while its averages build up.
inline float even_step_share(int iteration) {
  return std::sqrt(1 - std::pow(RmsProp::decay, static_cast<float>(iteration + 1)));
}

// RMSprop on the missing cells, a row at a time. The averages of a row that sits out some steps
// decay all at once when it is next drawn, so a step costs the same however long the table is.
class CellOptimiser {
 public:
  CellOptimiser(Points& points, float epsilon = RmsProp::usual_epsilon);

  // Moves the gaps of `row` against one column of `gradient`. Different rows may move at once.
  void step(int row, int iteration, float rate, MatrixView gradient, int column, bool averaged);

  // Puts each cell at the mean of its averaged iterates, if it has any.
  void finish();

 private:
  float epsilon_;
  Points& points_;
  std::vector<float> squares_;
  std::vector<float> sums_;
  std::vector<int> last_iterations_;
  std::vector<int> averaged_counts_;
};

}  // namespace infill
