#pragma once

#include <vector>

#include "core/forest/model.h"

// The forest method. It is a Gibbs sampler with a small new forest at each visit, and its best
// guess is the mean prediction over the sweeps, so no tree is grown only to be thrown away.
namespace infill {

struct ForestFitOptions {
  ForestRules rules;
  int trees;           // in each step
  int max_predictors;  // in a wider table, each column keeps this many of the others
  int max_donors;      // rows of a column that are predicted out of bag
  double mtry_fraction;
  // The smallest leaf, for a column that the others explain fully and for one that they do not.
  double sharp_leaf;
  double blunt_leaf;
  bool probabilities;
};

struct ForestFit {
  std::vector<Bytes> model;
  Fills fills;
  // By sweep: the mean over columns of the share of variance left unexplained out of bag.
  std::vector<double> unexplained;
};

ForestFit fit_forests(const Table& data, const ForestFitOptions& options, const Random& random,
                      Context& context);

}  // namespace infill
