#include "core/tree/storage.h"

#include <algorithm>
#include <stdexcept>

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

void write_tree(ByteWriter& writer, const Tree& tree, int classes) {
  std::vector<Bin> cuts(tree.nodes.size());
  std::transform(tree.nodes.begin(), tree.nodes.end(), cuts.begin(),
                 [](const Node& node) { return node.cut(); });
  writer.array(cuts);
  writer.array(gather<std::uint8_t>(
      tree, false, [&](std::size_t node) { return tree.nodes[node].predictor(); }));
  if (classes == 0) {
    writer.array(gather<float>(tree, true, [&](std::size_t node) { return tree.means[node]; }));
    return;
  }
  writer.array(gather<std::uint16_t>(tree, true, [&](std::size_t node) {
    return tree.first_probability[node + 1] - tree.first_probability[node];
  }));
  writer.array(tree.probabilities);
}

// Written without branches, since leaves and splits alternate at random.
std::vector<Node> read_nodes(ByteReader& reader, std::size_t predictor_count) {
  const Span<Bin> cuts = reader.array<Bin>();
  const Span<std::uint8_t> predictors = reader.array<std::uint8_t>(cuts.size / 2);
  const auto leaves =
      static_cast<std::size_t>(std::count(cuts.begin(), cuts.end(), Node::leaf_cut));
  require_intact(leaves == predictors.size + 1 && cuts.size % 2 == 1);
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

Tree read_tree(ByteReader& reader, const Forest& forest) {
  Tree tree;
  tree.nodes = read_nodes(reader, forest.columns.size());
  const std::size_t nodes = tree.nodes.size();
  // The last node is a leaf, so `leaf` never passes the end before the loop does.
  std::size_t leaf = 0;
  if (forest.classes == 0) {
    const Span<float> means = reader.array<float>(nodes / 2 + 1);
    tree.means.resize(nodes);
    for (std::size_t index = 0; index < nodes; ++index) {
      tree.means[index] = means[leaf];
      leaf += tree.nodes[index].is_leaf() ? 1 : 0;
    }
    return tree;
  }
  const Span<std::uint16_t> sizes = reader.array<std::uint16_t>(nodes / 2 + 1);
  tree.first_probability.resize(nodes + 1);
  std::size_t total = 0;
  for (std::size_t index = 0; index < nodes; ++index) {
    const std::size_t is_leaf = tree.nodes[index].is_leaf() ? 1 : 0;
    total += is_leaf * sizes[leaf];
    leaf += is_leaf;
    tree.first_probability[index + 1] = static_cast<std::int32_t>(total);
  }
  const Span<ClassProbability> probabilities = reader.array<ClassProbability>(total);
  require_intact(
      std::all_of(probabilities.begin(), probabilities.end(), [&](const ClassProbability& entry) {
        return entry.level >= 0 && entry.level < forest.classes;
      }));
  tree.probabilities.assign(probabilities.begin(), probabilities.end());
  return tree;
}

}  // namespace

void write_binning(ByteWriter& writer, const Binning& binning) {
  writer.value(binning.levels);
  writer.array(binning.edges);
}

Binning read_binning(ByteReader& reader, const Column& column) {
  const int levels = reader.value<int>();
  const Span<double> edges = reader.array<double>();
  require_intact((levels == 0 || levels == column.levels) && edges.size < max_bins);
  return {{edges.begin(), edges.end()}, levels};
}

void write_forest(ByteWriter& writer, const Forest& forest) {
  if (forest.columns.size() > max_stored_predictors || forest.classes > max_stored_classes) {
    throw std::length_error("A forest has too many predictors or classes to be stored.");
  }
  writer.value(forest.centre);
  writer.value(forest.scale);
  std::vector<Bin> level_bins;
  for (const auto& bins : forest.level_bins) {
    level_bins.insert(level_bins.end(), bins.begin(), bins.end());
  }
  writer.array(level_bins);
  writer.value(static_cast<int>(forest.trees.size()));
  for (const Tree& tree : forest.trees) write_tree(writer, tree, forest.classes);
}

Forest read_forest(ByteReader& reader, int classes, const std::vector<int>& columns,
                   const std::vector<Binning>& binnings) {
  Forest forest{classes, reader.value<double>(), reader.value<double>(), columns, {}, {}};
  std::size_t levels = 0;
  for (const int column : columns) levels += binnings[column].levels;
  const Bin* level_bins = reader.array<Bin>(levels).data;
  forest.level_bins.reserve(columns.size());
  for (const int column : columns) {
    forest.level_bins.emplace_back(level_bins, level_bins + binnings[column].levels);
    level_bins += binnings[column].levels;
  }
  const int trees = reader.value<int>();
  require_intact(trees > 0);
  for (int index = 0; index < trees; ++index) forest.trees.push_back(read_tree(reader, forest));
  return forest;
}

}  // namespace infill
