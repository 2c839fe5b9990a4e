#pragma once

#include <array>
#include <limits>
#include <vector>

#include "core/base/context.h"
#include "core/base/random.h"
#include "core/tree/split.h"

namespace infill {

// Sizes are weights: a row that was drawn twice counts twice.
struct TreeOptions {
  int mtry = std::numeric_limits<int>::max();  // predictors tried at each node
  double min_leaf = 1;
  double min_split = 0;  // smaller nodes are leaves
  // A split must remove at least this share of the target's whole impurity.
  double cp = 0;
  int max_leaves = std::numeric_limits<int>::max();  // spent level by level
  // A leaf holds its heaviest class alone, in place of the share of each class.
  bool vote = false;
};

// Grows trees one after another, reusing its memory.
class Grower {
 public:
  Grower(const std::vector<Predictor>& predictors, const Target& target,
         const TreeOptions& options);

  // `draws` says how often each of the target's samples is in the bag. At least one is.
  Tree grow(const std::vector<int>& draws, Random& random, Context& context);

 private:
  // A node's samples and their totals. Children go to the other buffer, at the same positions.
  struct Range {
    SamplePair totals;
    Sample* samples;
    Sample* spare;
    int count;
  };

  Range fill_bag(const std::vector<int>& draws);
  SplitProblem describe(const Range& range) const;
  bool try_split(int index, SplitProblem& node, Random& random);
  void find_runs(SplitProblem& node);
  void add_probabilities(const SplitProblem& leaf, Random& random);

  const std::vector<Predictor>& predictors_;
  const Target& target_;
  TreeOptions options_;
  float min_leaf_;
  float min_split_;
  float min_gain_;
  SplitSearch search_;
  std::array<std::vector<Sample>, 2> buffers_;
  std::vector<Range> ranges_;  // by node, with room to spare
  int node_count_ = 0;
  std::vector<ClassRun> runs_;
  std::vector<int> candidates_;
  Tree tree_;
  SplitScratch scratch_;
};

}  // namespace infill
