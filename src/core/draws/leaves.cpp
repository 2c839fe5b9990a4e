#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/draws/noise.h"

namespace infill {
namespace {

// A forest's predictors, with the bins of the linear predictor in place of the column's own.
class TreeInputs {
 public:
  TreeInputs(const Forest& forest, const MeanBins& mean_bins, const ScaledChain& state,
             const std::vector<int>& rows, const std::vector<double>& means)
      : inputs_(forest, state.bins()), predictors_(inputs_.predictors()) {
    if (forest.classes > 0) return;
    bins_.resize(state.table().rows);
    for (std::size_t index = 0; index < rows.size(); ++index) {
      bins_[rows[index]] = mean_bins(means[index]);
    }
    std::iota(edges_.begin(), edges_.end(), 0);
    predictors_.back() = {bins_.data(), max_bins, edges_.data()};
  }

  const std::vector<Predictor>& predictors() const { return predictors_; }

 private:
  ForestInputs inputs_;
  std::vector<Predictor> predictors_;
  std::vector<Bin> bins_;
  std::array<double, max_bins - 1> edges_{};
};

Target tree_target(const Formula& formula, const ScaledChain& state, const std::vector<int>& rows) {
  const Column& column = state.table().columns[formula.column];
  if (column.categorical()) return make_target(column, rows);
  const float* scaled = state.values(formula.column, formula.scale);
  const std::vector<double> values(scaled, scaled + state.table().rows);
  return make_target(Column{values.data()}, rows);
}

// By node: the number of leaves to its left.
std::vector<int> leaves_before(const Tree& tree) {
  const auto count = static_cast<int>(tree.nodes.size());
  std::vector<int> below(count, 1);
  for (int index = count - 1; index >= 0; --index) {
    const Node& node = tree.nodes[index];
    if (!node.is_leaf()) below[index] = below[node.child] + below[node.child + 1];
  }
  std::vector<int> before(count);
  for (int index = 0; index < count; ++index) {
    const Node& node = tree.nodes[index];
    if (node.is_leaf()) continue;
    before[node.child] = before[index];
    before[node.child + 1] = before[index] + below[node.child];
  }
  return before;
}

}  // namespace

Forest grow_donor_trees(const Conditional& conditional, const std::vector<int>& predictors,
                        int count, const ScaledChain& state, const std::vector<int>& rows,
                        const std::vector<double>& means, Random& random) {
  constexpr int least_leaf = 4;
  constexpr double candidate_share = 0.7;
  constexpr int most_candidates = 16;
  constexpr double bag_share = 0.8;
  const Target target = tree_target(conditional.formula, state, rows);
  std::vector<int> columns = predictors;
  if (target.classes == 0) columns.push_back(conditional.formula.column);
  Forest forest = start_forest(state.bins(), columns, target, state.context());
  const TreeInputs inputs(forest, conditional.mean_bins, state, rows, means);
  TreeOptions tree;
  tree.min_leaf = least_leaf;
  tree.mtry =
      std::min(static_cast<int>(std::ceil(candidate_share * static_cast<double>(columns.size()))),
               most_candidates);
  Grower grower(inputs.predictors(), target, tree);
  std::vector<int> in_bag(target.samples.size());
  for (int index = 0; index < count; ++index) {
    for (int& times : in_bag) times = static_cast<int>(random.uniform() < bag_share);
    in_bag[random.below(static_cast<int>(in_bag.size()))] = 1;
    forest.trees.push_back(grower.grow(in_bag, random, state.context()));
  }
  return forest;
}

std::vector<int> find_leaves(const Conditional& conditional, int tree, const ScaledChain& state,
                             const std::vector<int>& rows, const std::vector<double>& means) {
  const TreeInputs inputs(conditional.forest, conditional.mean_bins, state, rows, means);
  const Tree& own = conditional.forest.trees[tree];
  const std::vector<int> numbers = leaves_before(own);
  std::vector<int> leaves = own.leaves_of(inputs.predictors().data(), rows);
  for (int& leaf : leaves) leaf = numbers[leaf];
  return leaves;
}

}  // namespace infill
