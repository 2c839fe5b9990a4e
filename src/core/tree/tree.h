#pragma once

#include <cstdint>
#include <vector>

#include "core/base/bytes.h"
#include "core/tree/bins.h"

namespace infill {

// One predictor of a forest: a bin for each row of the table, all below `count`.
struct Predictor {
  const Bin* bins;
  int count;
  const double* edges;  // null for an unordered factor
};

// A row goes to `child` if its bin is at most `cut`, and to child + 1 if not. A leaf is its own
// child and has the last bin as its cut, so rows can take more steps than they need.
struct Node {
  static constexpr int leaf_cut = max_bins - 1;

  std::uint32_t rule;  // predictor * 256 + cut
  std::int32_t child;

  static Node leaf(int index) { return {leaf_cut, index}; }
  static Node split(int predictor, int cut, int child) {
    return {static_cast<std::uint32_t>(predictor) * max_bins + cut, child};
  }
  std::uint32_t predictor() const { return rule / max_bins; }
  Bin cut() const { return static_cast<Bin>(rule); }
  bool is_leaf() const { return cut() == leaf_cut; }
};

struct ClassProbability {
  std::int32_t level;
  float probability;
};

struct Tree {
  std::vector<Node> nodes;  // breadth first
  // For a numeric target: the mean of each leaf, by node, in the target's units.
  std::vector<float> means;
  // For classes: node i holds probabilities[first_probability[i]] up to
  // probabilities[first_probability[i + 1]].
  std::vector<std::int32_t> first_probability;
  std::vector<ClassProbability> probabilities;
  // By row of the table, when asked for: did the tree learn from it?
  std::vector<std::uint8_t> in_bag;

  // Writes the node that each of the rows ends in.
  void find_leaves(const Predictor* predictors, Span<int> rows, int* leaves) const;
  std::vector<int> leaves_of(const Predictor* predictors, const std::vector<int>& rows) const;
};

// Rows grouped by the leaf that they fall in. No leaf is empty if they include the training rows.
class Donors {
 public:
  Donors(const Tree& tree, const Predictor* predictors, const std::vector<int>& rows);

  Span<int> in_leaf(int leaf) const {
    return {rows_.data() + first_[leaf], static_cast<std::size_t>(first_[leaf + 1] - first_[leaf])};
  }

 private:
  std::vector<int> rows_;
  std::vector<int> first_;
};

}  // namespace infill
