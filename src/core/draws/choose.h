#pragma once

#include <vector>

#include "core/draws/conditional.h"

// The choices that the pilot makes for each column. specification.cpp runs the pilot, and each
// choice has a source file of its own.
namespace infill {

// For each column, as many of the others as its observed cells can carry, the strongest first.
std::vector<std::vector<int>> rank_predictors(const ScaledChain& state);

// Filled predictors follow the model that filled them, and would vote for it. These are the
// column's observed rows in which its strongest predictors are observed too, while `least_share`
// remain.
std::vector<int> telling_rows(int column, const std::vector<int>& predictors, double least_share,
                              const ScaledChain& state);

// The regression of a column on `predictors`, the strongest first, with the column and each number
// among them on the scale that predicts best. It has no prior yet.
Formula choose_scales(int column, const std::vector<int>& predictors,
                      const std::vector<Feature>& curves, const ScaledChain& state);

// Indicators of the commonest levels of some factors, which stand in for them during a search.
std::vector<Feature> level_indicators(const std::vector<int>& factors, const ScaledChain& state);

// The levels of a factor share one prior, which would shrink away a level that differs from all the
// others. So this gives each such level a term of its own. The formula needs no prior yet.
void free_distinct_levels(Formula& formula, const ScaledChain& state, const std::vector<int>& rows);

// Learns a formula's prior from some rows by empirical Bayes, and gives the mode under it. Each
// term gets its own variance, so strong effects go free while the levels of a factor that matters
// little are drawn together.
Regression learn_prior(Formula& formula, const ScaledChain& state, const std::vector<int>& rows);

// Donors with like means need not have a like spread. These atoms, at most two, part the rows by
// the sign of each where the residuals of `model` differ in size.
std::vector<Atom> choose_strata(const Formula& formula, const Regression& model,
                                const ScaledChain& state);

struct CurvedTerm {
  Feature feature;
  double gain;  // the share of the residual variance that it explained when it entered
};

// The squares, products, hinges and indicators that explain, beyond chance, what a fitted formula
// leaves of its column. `predictors` are the formula's columns, the strongest first.
std::vector<CurvedTerm> choose_terms(const Formula& formula, const Regression& model,
                                     const std::vector<int>& predictors, const ScaledChain& state);

// For each column: a numeric one that depends on it through `curves`, and through whose regression
// it should be drawn, or -1.
std::vector<int> choose_responses(const std::vector<std::vector<CurvedTerm>>& curves,
                                  const ScaledChain& state);

// What a column's conditional may draw on.
struct Surroundings {
  const std::vector<int>& predictors;  // the strongest first
  const ScaledChain& state;
  const RowSpace* space;  // null if the table is too wide for neighbours
};

// For each rival for one column, its loss on each of the same held-out cells. The loss is a proper
// score, estimated from draws: the continuous ranked probability score of a number on its scale,
// and half the Brier score of a category.
// The rivals have no trees yet. Those that can share a fit, or trees, should be adjacent.
std::vector<std::vector<double>> held_out_losses(std::vector<Conditional> rivals,
                                                 const Surroundings& around, Random& random);

// The conditional that serves until held-out cells have spoken. `model` is the formula's mode.
Conditional default_conditional(Formula formula, const Regression& model, const ScaledChain& state);

// Donors from leaves alone, for a factor with too many levels for a regression.
Conditional donor_conditional(const Formula& formula, const Surroundings& around, Random& random);

// The best of `usual` and its rivals on held-out cells. `response`, unless null, is the formula of
// a column that depends on this one through a curve or a product.
Conditional choose_noise(const Conditional& usual, const Formula* response,
                         const Surroundings& around, Random& random);

// The sweeps that the parameters need to forget their start. `predictors` are each column's, the
// strongest first.
int sweeps_needed(const std::vector<Conditional>& conditionals,
                  const std::vector<std::vector<int>>& predictors, const ScaledChain& state);

// Runs the chain's sweep a few times. Gives for each column the passes that its cells need in each
// of `sweeps`, besides the sweep's own.
std::vector<int> extra_passes_needed(const std::vector<Conditional>& conditionals,
                                     const std::vector<std::vector<int>>& predictors, int sweeps,
                                     ScaledChain& state);

}  // namespace infill
