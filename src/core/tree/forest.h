#pragma once

#include <functional>
#include <vector>

#include "core/base/bytes.h"
#include "core/tree/grower.h"

// A forest, and one tree on all rows with its donors:
//
//   BinnedTable binned(table, context);  // once; binned.set() follows each new fill
//   const Target target = make_target(column, rows);
//   const Forest forest = grow_forest(binned, columns, target, options, random, context);
//   std::vector<double> guesses = predict(forest, binned, other_rows, context);
//
//   options.trees = 1, options.replace = false;
//   const ForestInputs inputs(forest, binned);
//   const Donors donors(forest.trees[0], inputs.data(), rows);
//   for (int leaf : forest.trees[0].leaves_of(inputs.data(), other_rows)) donors.in_leaf(leaf);
namespace infill {

struct ForestOptions {
  int trees = 100;
  TreeOptions tree;
  bool replace = true;
  // The stratum of each row of the table, from 0. Empty means that there is one.
  std::vector<int> strata;
  // The rows that a tree draws from each stratum. Empty means as many as the stratum has.
  std::vector<int> draws;
  // Remember each tree's rows, so that a training row is predicted by the trees that lack it.
  bool out_of_bag = false;
};

struct Forest {
  int classes = 0;  // 0 for a numeric target
  double centre = 0;
  double scale = 1;
  std::vector<int> columns;                  // of the table, by predictor
  std::vector<std::vector<Bin>> level_bins;  // by predictor; empty unless an unordered factor
  std::vector<Tree> trees;

  // The numbers in one prediction: the mean, or the share of each class.
  int outputs() const { return classes > 0 ? classes : 1; }
};

// A table's columns as one forest reads them. The table must outlive this.
class ForestInputs {
 public:
  ForestInputs(const Forest& forest, const BinnedTable& table);
  ForestInputs(const ForestInputs&) = delete;
  ForestInputs& operator=(const ForestInputs&) = delete;

  const std::vector<Predictor>& predictors() const { return predictors_; }
  const Predictor* data() const { return predictors_.data(); }

 private:
  std::vector<Predictor> predictors_;
  std::vector<std::vector<Bin>> recoded_;
};

// A forest with the levels of its factors in order, and no tree yet.
Forest start_forest(const BinnedTable& table, const std::vector<int>& columns, const Target& target,
                    Context& context);

// Tree i depends on random.stream(i) alone. Reports no progress, but can be cancelled.
Forest grow_forest(const BinnedTable& table, const std::vector<int>& columns, const Target& target,
                   const ForestOptions& options, const Random& random, Context& context);

// Receives the outputs for rows[index], on any thread. They are NaN if every tree holds the row.
using PredictionVisitor = std::function<void(int index, const double* outputs)>;

// A forest grown with `out_of_bag` predicts only the table that it grew on.
void visit_predictions(const Forest& forest, const BinnedTable& table, const std::vector<int>& rows,
                       Context& context, const PredictionVisitor& visit);

// The outputs of each row in turn.
std::vector<double> predict(const Forest& forest, const BinnedTable& table,
                            const std::vector<int>& rows, Context& context);

// Forests as bytes: 3.5 a node for a numeric target. Breadth-first order makes the children's
// positions implicit, and the columns are left to the caller, since many forests share them.
constexpr int max_stored_predictors = 256;
constexpr int max_stored_classes = 65535;

void describe_binning(Record record, Binning& binning, const Column& column);

void describe_trees(Record record, std::vector<Tree>& trees, std::size_t predictors, int classes);

// The caller sets the forest's `classes`, and its `columns` to valid positions in `binnings`.
void describe_forest(Record record, Forest& forest, const std::vector<Binning>& binnings);

}  // namespace infill
