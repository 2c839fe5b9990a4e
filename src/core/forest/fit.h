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

// For each column, at most `count` of the others: those most strongly associated with it.
std::vector<std::vector<int>> choose_predictors(const Table& data, int count, Random random,
                                                Context& context);

// A ridge regression of a numeric column. Trees flatten a straight line, which would bias slopes
// estimated from draws, so they learn only what this leaves. `weights` go by table row.
// A column with a point mass, such as many zeros, gets a flat trend, so that draws can hit it.
Regression fit_trend(const Table& table, int column, const std::vector<int>& predictors,
                     const std::vector<int>& rows, const std::vector<double>& weights,
                     Context& context);

}  // namespace infill
