#include <algorithm>

#include "core/tree/forest.h"

namespace infill {
namespace {

// The sums over trees for one block of rows.
class BlockSums {
 public:
  BlockSums(const Forest& forest, Span<int> rows)
      : forest_(forest),
        rows_(rows),
        sums_(rows.size * forest.outputs()),
        trees_(rows.size),
        places_(rows.size),
        chosen_(rows.size),
        leaves_(rows.size) {}

  void add(const Tree& tree, const Predictor* predictors) {
    const std::size_t count = choose_rows(tree);
    tree.find_leaves(predictors, {chosen_.data(), count}, leaves_.data());
    for (std::size_t index = 0; index < count; ++index) {
      const int place = places_[index];
      const int leaf = leaves_[index];
      ++trees_[place];
      if (forest_.classes == 0) {
        sums_[place] += tree.means[leaf];
        continue;
      }
      double* sums = &sums_[static_cast<std::size_t>(place) * forest_.classes];
      for (int entry = tree.first_probability[leaf]; entry < tree.first_probability[leaf + 1];
           ++entry) {
        sums[tree.probabilities[entry].level] += tree.probabilities[entry].probability;
      }
    }
  }

  // Call it once a row, after the last tree.
  const double* finish(std::size_t place) {
    double* outputs = &sums_[place * forest_.outputs()];
    for (int output = 0; output < forest_.outputs(); ++output) {
      outputs[output] = forest_.centre + forest_.scale * (outputs[output] / trees_[place]);
    }
    return outputs;
  }

 private:
  std::size_t choose_rows(const Tree& tree) {
    const std::uint8_t* in_bag = tree.in_bag.empty() ? nullptr : tree.in_bag.data();
    std::size_t count = 0;
    for (std::size_t place = 0; place < rows_.size; ++place) {
      const int row = rows_[place];
      places_[count] = static_cast<int>(place);
      chosen_[count] = row;
      count += in_bag == nullptr ? 1 : 1 - in_bag[row];
    }
    return count;
  }

  const Forest& forest_;
  Span<int> rows_;
  std::vector<double> sums_;
  std::vector<int> trees_;
  // For the rows that the current tree predicts: the place in the block, the row and the leaf.
  std::vector<int> places_;
  std::vector<int> chosen_;
  std::vector<int> leaves_;
};

// Long blocks repay fetching each tree into the cache, as long as their sums fit there too.
std::size_t block_size(std::size_t rows, int outputs, int threads) {
  const std::size_t longest = std::clamp(131072 / outputs, 64, 65536);
  const std::size_t blocks = (rows / (longest * threads) + 1) * threads;
  return std::max<std::size_t>(rows / blocks + 1, 32);
}

}  // namespace

void visit_predictions(const Forest& forest, const BinnedTable& table, const std::vector<int>& rows,
                       Context& context, const PredictionVisitor& visit) {
  const ForestInputs inputs(forest, table);
  const std::size_t size = block_size(rows.size(), forest.outputs(), context.threads());
  context.parallel_blocks(rows.size(), size, [&](int first, int count, int /*worker*/) {
    const Span<int> own{rows.data() + first, static_cast<std::size_t>(count)};
    BlockSums sums(forest, own);
    for (std::size_t tree = 0; tree < forest.trees.size(); ++tree) {
      if (tree % 64 == 63) context.check();
      sums.add(forest.trees[tree], inputs.data());
    }
    for (std::size_t place = 0; place < own.size; ++place) {
      visit(static_cast<int>(first + place), sums.finish(place));
    }
  });
}

std::vector<double> predict(const Forest& forest, const BinnedTable& table,
                            const std::vector<int>& rows, Context& context) {
  const std::size_t outputs = forest.outputs();
  std::vector<double> predictions(rows.size() * outputs);
  visit_predictions(forest, table, rows, context, [&](int index, const double* values) {
    std::copy_n(values, outputs, &predictions[index * outputs]);
  });
  return predictions;
}

}  // namespace infill
