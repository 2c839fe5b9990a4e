#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/draws/donor_pool.h"
#include "core/draws/formula.h"
#include "core/draws/neighbours.h"
#include "core/draws/nesting.h"
#include "core/tree/forest.h"

// The distribution of one column given the others: a regression, and the noise around it.
namespace infill {

// Where a draw finds its donor. In the order of `donor_names` in R/sampler-describe.R.
enum class DonorSource : std::int32_t {
  none,              // normal noise, or a category by the regression's probabilities
  near_mean,         // among the rows with the nearest linear predictors
  leaf,              // in the row's leaf of a tree
  neighbour,         // among the rows that are nearest in the observed cells; else as for near_mean
  closest_neighbour  // the same, by inverse distance, so that a repeated record all but decides
};

// What a number takes from its donor.
enum class Gift : std::int32_t {
  residual,  // but a point mass as it is, which makes a two-part model
  value
};

struct Noise {
  DonorSource source = DonorSource::none;
  Gift gift = Gift::residual;
  double window = 0;       // the least share of all donors that a draw chooses from
  double donor_share = 1;  // of the draws of a category; the regression makes the others

  bool has_neighbours() const { return source >= DonorSource::neighbour; }
};

struct Conditional {
  Formula formula;
  Noise noise;
  MeanBins mean_bins;        // of a number's linear predictor
  std::vector<Atom> strata;  // within which donors are matched by it; see choose_strata()
  // Its last predictor is the linear predictor, if the column is numeric.
  Forest forest;
  // The regression of a column that depends on this one through a curve or a product. No regression
  // in the other direction would agree with it, so draws are proposed by `formula`, which leaves
  // that column out, and weighed by its likelihood (Bartlett and others, 2015).
  std::optional<Formula> response;
  std::vector<Nesting> nestings;  // of a factor, still without parents

  bool has_regression() const {
    return formula.family == Family::linear || noise.source != DonorSource::leaf ||
           noise.donor_share < 1;
  }
  bool has_pool() const {
    return formula.family == Family::linear ? noise.source != DonorSource::none
                                            : noise.source == DonorSource::leaf;
  }
  void mark(Transforms& transforms) const;
};

// One draw of everything that a conditional leaves open.
struct ColumnModel {
  Regression regression;
  Regression response;
  std::int32_t tree = 0;
  DonorPool donors;
  std::vector<Nesting> nestings;

  // These belong to the rows of one table, so they are not stored, and new rows go without.
  const NeighbourTable* neighbours = nullptr;
};

// A Gibbs step: draws the column's gaps again under the parameters that it has.
void redraw_cells(const Conditional& conditional, const ColumnModel& parameters, ScaledChain& state,
                  Random& random);

// Draws a column's parameters, and keeps as many donors as are worth storing.
void fit_column(const Conditional& conditional, ColumnModel& parameters, const ScaledChain& state,
                Random& random);

// The columns that have gaps, those with the fewest first.
std::vector<int> visit_order(const ScaledChain& state);

// Gives the chain its sweep: the extra passes, then a whole visit to each column with gaps. All
// but `extra_passes` must outlive the chain.
void add_visits(const std::vector<Conditional>& conditionals, const std::vector<int>& extra_passes,
                std::vector<ColumnModel>& parameters, ScaledChain& state);

}  // namespace infill
