#include "core/tree/forest.h"

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace infill {
namespace {

// Draws the rows of each tree.
class Bagger {
 public:
  Bagger(const Target& target, const ForestOptions& options)
      : replace_(options.replace), samples_(target.samples.size()), members_(options.draws.size()) {
    for (int index = 0; index < static_cast<int>(samples_); ++index) {
      const std::size_t stratum =
          options.strata.empty() ? 0 : options.strata[target.samples[index].row];
      if (stratum >= members_.size()) members_.resize(stratum + 1);
      members_[stratum].push_back(index);
    }
    for (std::size_t stratum = 0; stratum < members_.size(); ++stratum) {
      const int size = static_cast<int>(members_[stratum].size());
      const int wanted = stratum < options.draws.size() ? options.draws[stratum] : size;
      sizes_.push_back(replace_ && size > 0 ? wanted : std::min(wanted, size));
    }
    if (*std::max_element(sizes_.begin(), sizes_.end()) <= 0) {
      throw std::invalid_argument("A tree has no row to learn from.");
    }
  }

  void draw(Random random, std::vector<int>& draws) const {
    draws.assign(samples_, 0);
    for (std::size_t stratum = 0; stratum < members_.size(); ++stratum) {
      const int* members = members_[stratum].data();
      const int size = static_cast<int>(members_[stratum].size());
      if (replace_) {
        for (int left = sizes_[stratum]; left > 0; --left) ++draws[members[random.below(size)]];
        continue;
      }
      // Floyd's algorithm.
      for (int last = size - sizes_[stratum]; last < size; ++last) {
        const int pick = members[random.below(last + 1)];
        draws[members[last]] = draws[pick];
        draws[pick] = 1;
      }
    }
  }

 private:
  bool replace_;
  std::size_t samples_;
  std::vector<std::vector<int>> members_;  // by stratum, positions among the target's samples
  std::vector<int> sizes_;
};

std::vector<std::uint8_t> rows_in_bag(const Target& target, const std::vector<int>& draws,
                                      int rows) {
  std::vector<std::uint8_t> in_bag(rows);
  std::uint8_t* flags = in_bag.data();
  const int* times = draws.data();
  for (const Sample& sample : target.samples) flags[sample.row] = *times++ > 0 ? 1 : 0;
  return in_bag;
}

}  // namespace

ForestInputs::ForestInputs(const Forest& forest, const BinnedTable& table) {
  predictors_.reserve(forest.columns.size());
  for (std::size_t predictor = 0; predictor < forest.columns.size(); ++predictor) {
    const int column = forest.columns[predictor];
    const Binning& binning = table.binnings()[column];
    if (binning.levels == 0) {
      predictors_.push_back({table.bins(column), binning.bins(), binning.edges.data()});
      continue;
    }
    const Bin* level_bins = forest.level_bins[predictor].data();
    std::vector<Bin>& bins = recoded_.emplace_back(table.rows());
    std::transform(table.codes(column), table.codes(column) + table.rows(), bins.begin(),
                   [level_bins](int code) { return level_bins[code]; });
    predictors_.push_back({bins.data(), std::min(binning.levels, max_bins), nullptr});
  }
}

Forest start_forest(const BinnedTable& table, const std::vector<int>& columns, const Target& target,
                    Context& context) {
  Forest forest{target.classes, target.centre, target.scale, columns, {}, {}};
  forest.level_bins.resize(columns.size());
  for (std::size_t predictor = 0; predictor < columns.size(); ++predictor) {
    const int levels = table.binnings()[columns[predictor]].levels;
    if (levels == 0) continue;
    forest.level_bins[predictor] = order_levels(table.codes(columns[predictor]), levels, target);
    context.check();
  }
  return forest;
}

Forest grow_forest(const BinnedTable& table, const std::vector<int>& columns, const Target& target,
                   const ForestOptions& options, const Random& random, Context& context) {
  Forest forest = start_forest(table, columns, target, context);
  const ForestInputs inputs(forest, table);
  const Bagger bagger(target, options);
  struct Workspace {
    Grower grower;
    std::vector<int> draws;
  };
  std::vector<std::unique_ptr<Workspace>> workspaces(context.threads());
  forest.trees.resize(options.trees);
  context.parallel_for(options.trees, [&](int index, int worker) {
    std::unique_ptr<Workspace>& own = workspaces[worker];
    if (!own) own.reset(new Workspace{Grower(inputs.predictors(), target, options.tree), {}});
    Random stream = random.stream(index);
    bagger.draw(stream.stream(0), own->draws);
    Tree& tree = forest.trees[index];
    tree = own->grower.grow(own->draws, stream, context);
    if (options.out_of_bag) tree.in_bag = rows_in_bag(target, own->draws, table.rows());
  });
  return forest;
}

}  // namespace infill
