#pragma once

#include <vector>

#include "core/tree/grower.h"

// Gradient boosting by Newton steps, from scores that another model gave.
namespace infill {

struct BoostOptions {
  int rounds;            // at most, with one tree each
  int patience;          // rounds without a lower validation loss, after which it stops
  double rate;           // the share of each tree's step that is taken
  int leaves;            // at most, in a tree
  double min_leaf;       // rows of average weight
  double ridge;          // in such rows; more shrinks small leaves harder
  double mtry_fraction;  // of the predictors, at each node
  double bag;            // the share of the rows that a tree learns from
  int most_bag;          // and their greatest number
  double validation;     // the share of the rows that no tree learns from
};

struct BoostProblem {
  // Whether targets are 0 or 1, and scores are log odds. If not, the loss is the squared error.
  bool logistic;
  // One for each row of the predictors.
  std::vector<float> targets;
  std::vector<float> scores;
  // Predictors for which being in the first bin may shift the score, each by a little. Trees would
  // need many rounds to find that.
  std::vector<int> indicators;
};

// Trees whose sum improves the scores; none if it does not.
std::vector<Tree> boost(const std::vector<Predictor>& predictors, BoostProblem problem,
                        const BoostOptions& options, Random random, Context& context);

// Adds the trees' values to the score of each row of the predictors.
void add_trees(const std::vector<Tree>& trees, const std::vector<Predictor>& predictors,
               std::vector<float>& scores, Context& context);

}  // namespace infill
