#include <algorithm>
#include <stdexcept>

#include "core/base/fields.h"
#include "core/tree/forest.h"

namespace infill {
namespace {

// The entries of `by_node` that belong to leaves, or to the other nodes.
template <typename Item, typename ByNode>
std::vector<Item> gather(const Tree& tree, bool leaves, const ByNode& by_node) {
  std::vector<Item> items(tree.nodes.size());
  std::size_t count = 0;
  for (std::size_t index = 0; index < tree.nodes.size(); ++index) {
    items[count] = static_cast<Item>(by_node(index));
    count += tree.nodes[index].is_leaf() == leaves ? 1 : 0;
  }
  items.resize(count);
  return items;
}

void write_tree(Record record, const Tree& tree, int classes) {
  std::vector<Bin> cuts(tree.nodes.size());
  std::transform(tree.nodes.begin(), tree.nodes.end(), cuts.begin(),
                 [](const Node& node) { return node.cut(); });
  record.write("cuts", cuts);
  const auto predictor = [&](std::size_t node) { return tree.nodes[node].predictor(); };
  record.write("predictors", gather<std::uint8_t>(tree, false, predictor));
  if (classes == 0) {
    const auto mean = [&](std::size_t node) { return tree.means[node]; };
    return record.write("means", gather<float>(tree, true, mean));
  }
  const auto size = [&](std::size_t node) {
    return tree.first_probability[node + 1] - tree.first_probability[node];
  };
  record.write("sizes", gather<std::uint16_t>(tree, true, size));
  std::vector<std::uint16_t> levels(tree.probabilities.size());
  std::vector<float> probabilities(levels.size());
  for (std::size_t index = 0; index < levels.size(); ++index) {
    levels[index] = static_cast<std::uint16_t>(tree.probabilities[index].level);
    probabilities[index] = tree.probabilities[index].probability;
  }
  record.write("levels", levels);
  record.write("probabilities", probabilities);
}

// Written without branches, since leaves and splits alternate at random.
std::vector<Node> read_nodes(Record record, std::size_t predictor_count) {
  const Span<Bin> cuts = record.read<Bin>("cuts");
  const Span<std::uint8_t> predictors = record.read<std::uint8_t>("predictors");
  const auto leaves =
      static_cast<std::size_t>(std::count(cuts.begin(), cuts.end(), Node::leaf_cut));
  require_intact(leaves == predictors.size + 1 && cuts.size == leaves + predictors.size);
  if (predictors.size == 0) return {Node::leaf(0)};
  require_intact(*std::max_element(predictors.begin(), predictors.end()) < predictor_count);
  std::vector<Node> nodes(cuts.size);
  const int last_split = static_cast<int>(predictors.size) - 1;
  int splits = 0;
  bool has_parents = true;
  for (int index = 0; index < static_cast<int>(cuts.size); ++index) {
    const int is_split = cuts[index] == Node::leaf_cut ? 0 : 1;
    has_parents &= index <= 2 * splits;
    nodes[index] = Node::split(is_split * predictors[std::min(splits, last_split)], cuts[index],
                               index + is_split * (2 * splits + 1 - index));
    splits += is_split;
  }
  require_intact(has_parents);
  return nodes;
}

void read_tree(Record record, Tree& tree, std::size_t predictors, int classes) {
  tree.nodes = read_nodes(record, predictors);
  const std::size_t nodes = tree.nodes.size();
  // The last node is a leaf, so `leaf` never passes the end before the loop does.
  std::size_t leaf = 0;
  if (classes == 0) {
    const Span<float> means = record.read<float>("means");
    require_intact(means.size == nodes / 2 + 1);
    tree.means.resize(nodes);
    for (std::size_t index = 0; index < nodes; ++index) {
      tree.means[index] = means[leaf];
      leaf += tree.nodes[index].is_leaf() ? 1 : 0;
    }
    return;
  }
  const Span<std::uint16_t> sizes = record.read<std::uint16_t>("sizes");
  require_intact(sizes.size == nodes / 2 + 1);
  tree.first_probability.resize(nodes + 1);
  std::size_t total = 0;
  for (std::size_t index = 0; index < nodes; ++index) {
    const std::size_t is_leaf = tree.nodes[index].is_leaf() ? 1 : 0;
    total += is_leaf * sizes[leaf];
    leaf += is_leaf;
    tree.first_probability[index + 1] = static_cast<std::int32_t>(total);
  }
  const Span<std::uint16_t> levels = record.read<std::uint16_t>("levels");
  const Span<float> probabilities = record.read<float>("probabilities");
  require_intact(levels.size == total && probabilities.size == total);
  tree.probabilities.resize(total);
  for (std::size_t index = 0; index < total; ++index) {
    require_intact(levels[index] < classes);
    tree.probabilities[index] = {levels[index], probabilities[index]};
  }
}

// One array holds those of all predictors.
void describe_level_bins(Record record, Forest& forest, const std::vector<Binning>& binnings) {
  if (!record.reading()) {
    std::vector<Bin> all;
    for (const auto& bins : forest.level_bins) all.insert(all.end(), bins.begin(), bins.end());
    return record.write("level_bins", all);
  }
  Span<Bin> all = record.read<Bin>("level_bins");
  forest.level_bins.reserve(forest.columns.size());
  for (const int column : forest.columns) {
    const Span<Bin> bins = all.take(binnings[column].levels);
    forest.level_bins.emplace_back(bins.begin(), bins.end());
  }
}

}  // namespace

void describe_binning(Record record, Binning& binning, const Column& column) {
  record.value("levels", binning.levels);
  record.array("edges", binning.edges);
  require_intact((binning.levels == 0 || binning.levels == column.levels) &&
                 binning.edges.size() < max_bins);
}

void describe_trees(Record record, std::vector<Tree>& trees, std::size_t predictors, int classes) {
  if (predictors > max_stored_predictors || classes > max_stored_classes) {
    throw std::length_error("A forest has too many predictors or classes to be stored.");
  }
  record.list("trees", trees, [&](Record own, Tree& tree) {
    own.reading() ? read_tree(own, tree, predictors, classes) : write_tree(own, tree, classes);
  });
  require_intact(!trees.empty());
}

void describe_forest(Record record, Forest& forest, const std::vector<Binning>& binnings) {
  record.value("centre", forest.centre);
  record.value("scale", forest.scale);
  describe_level_bins(record, forest, binnings);
  describe_trees(record, forest.trees, forest.columns.size(), forest.classes);
}

}  // namespace infill
