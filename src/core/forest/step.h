#pragma once

#include <optional>
#include <vector>

#include "core/regress/model.h"
#include "core/tree/chain_bins.h"
#include "core/tree/forest.h"

// One visit of the forest method to one column. Fitting grows a step and applies it at once, and
// new rows get the same steps in the same order.
namespace infill {

// How a chain of steps gives its result.
struct ForestRules {
  int sweeps;
  // The first sweeps, which leave the gaps at their starts. A fill reflects the observed cells of
  // its row, so in a sparse table a forest that learns from fills mostly learns its own target
  // back.
  int unchained;
  int burn_in;  // the sweeps after those, left out of the average
  // Above 0: the last sweep's numbers are the result. A best guess is the value of one of this many
  // nearest donors; a draw comes from a leaf of at least this many.
  int donors;
  int draws;  // 1 or 0
  // A numeric fill carries this share of a donor's residual, which keeps later forests from
  // trusting fills as they trust observed cells.
  float noise;

  // The weight of a sweep's predictions in the best guess.
  double part(int sweep) const {
    return sweep >= unchained && sweep < unchained + burn_in ? 0 : 1.0 / (sweeps - burn_in);
  }
  bool draws_from_leaves(const Column& column) const { return draws != 0 && !column.categorical(); }
};

// An observed cell, and what is predicted for it: out of bag, or for draws by the trend.
struct Donor {
  double prediction;
  double value;
  double weight;
};

struct ForestStep {
  Forest forest;
  // Of a numeric column, and never empty. By rising prediction, or for draws leaf after leaf.
  std::vector<Donor> donors;
  // For draws of a numeric column: a trend, with one tree on its residuals whose node i holds
  // donors[first_donor[i]] up to donors[first_donor[i + 1]].
  std::optional<Regression> trend;
  std::vector<int> first_donor;
};

// A chain on some rows, and the running mean of what its steps predict for their gaps.
class ForestChain {
 public:
  // A row's random numbers depend only on its bins, or for draws on its position. The gaps start
  // at `starts`, one for each column.
  ForestChain(const Table& data, BinnedTable binned, const std::vector<double>& starts,
              const ForestRules& rules, const Random& random);

  Chain& chain() { return chain_; }
  const BinnedTable& binned() { return bins_.current(chain_); }

  // May overwrite the trees' record of their rows.
  void apply(ForestStep& step, int column, int sweep, Context& context);

  // Call it once, after the last sweep.
  Fills finish(bool probabilities);

 private:
  Random cell_random(int row, int column, int sweep) const;
  void thin_trees(Forest& forest, int column, int sweep) const;
  double next_value(const ForestStep& step, const double* outputs, Random random) const;
  ColumnFills predict_gaps(ForestStep& step, int column, int sweep, Context& context);
  ColumnFills draw_gaps(const ForestStep& step, int column, int sweep);

  ForestRules rules_;
  ChainRows chain_rows_;
  Chain chain_;
  std::vector<Random> row_streams_;
  ChainBins bins_;
  std::vector<std::vector<float>> means_;  // by column: the outputs of each gap in turn
};

}  // namespace infill
