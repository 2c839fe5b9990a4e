#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/base/random.h"
#include "core/matching/points.h"
#include "core/nn/flow.h"
#include "core/transport/batch_loss.h"

// Distribution matching. Two random batches of one table should have the same distribution, so
// each iteration maps two through the flow and lowers the transport cost between them, by moving
// the flow's parameters and the missing cells (Zhao, Sun, Dezfouli and Bonilla, 2023). With a flow
// of no blocks this is the imputer of Muzellec, Josse, Boyer and Cuturi (2020).
namespace infill {

struct MatchingOptions {
  LossOptions loss;
  int batch_size = 0;  // from 1 to the number of rows
  int iterations = 0;
  int averaged = 0;  // the cells end at their mean over this many last iterations
  float flow_rate = 0;
  float last_flow_rate = 0;  // the flow's rate moves to this over the second half
  float cell_rate = 0;       // at 0 only the flow learns, which is a warm-up
  // RMSprop's first steps are ten times its rate, which would shake a good start. This evens them.
  bool even_steps = false;
};

struct MatchingResult {
  std::vector<double> losses;  // the mean cost of a pair, at each iteration
  bool diverged = false;
};

// Sets each missing cell to its column's observed mean or probabilities, plus noise.
void start_at_means(const Table& table, Points& points, Random random);

MatchingResult match(Points& points, Flow& flow, const MatchingOptions& options, Random random,
                     Context& context);

}  // namespace infill
