#include "core/mixture/predict.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>

#include "core/base/row_blocks.h"
#include "core/stats/simplex.h"

namespace infill {
namespace {

// For each missing cell of some rows, row after row: the weighted sum of the mixtures' guesses, or
// of their probabilities for each level.
class Sums {
 public:
  explicit Sums(const Table& table) : table_(table), incomplete_(incomplete_rows(table)) {
    std::size_t size = 0;
    for (const Column& column : table.columns) {
      for (const int row : incomplete_) {
        if (is_missing(column.values[row])) size += std::max(column.levels, 1);
      }
    }
    sums_.resize(size);
  }

  void add(const WeightedMixture& weighted) {
    const MixtureEncoding& encoding = weighted.stored.encoding;
    const Mixture& mixture = weighted.stored.mixture;
    Rows rows(encoding, 1);
    Posterior posterior(mixture.shape);
    std::vector<float> expected;
    float* sum = sums_.data();
    for (const int row : incomplete_) {
      rows.set(0, table_, row);
      condition(mixture, rows[0], every_block, posterior);
      int position = rows[0].observed;
      for (int index = 0; index < table_.width(); ++index) {
        if (!is_missing(table_.at(row, index))) continue;
        const EncodedColumn& column = encoding.columns[index];
        expect_outputs(weighted.stored, column, position, posterior, expected);
        for (const float value : expected) *sum++ += weighted.weights[index] * value;
        position += column.features;
      }
    }
  }

  Fills fills(bool probabilities) {
    Fills fills(table_.width());
    float* sum = sums_.data();
    for (const int row : incomplete_) {
      for (int index = 0; index < table_.width(); ++index) {
        if (!is_missing(table_.at(row, index))) continue;
        const int levels = table_.columns[index].levels;
        require_intact(std::isfinite(*sum));
        if (levels == 0) {
          fills[index].values.push_back(*sum++);
          continue;
        }
        ColumnFills& own = fills[index];
        own.values.push_back(static_cast<double>(std::max_element(sum, sum + levels) - sum));
        project_to_simplex(sum, levels);
        if (probabilities) own.probabilities.insert(own.probabilities.end(), sum, sum + levels);
        sum += levels;
      }
    }
    return fills;
  }

 private:
  const Table& table_;
  std::vector<int> incomplete_;
  std::vector<float> sums_;
};

}  // namespace

void expect_outputs(const StoredMixture& stored, const EncodedColumn& column, int position,
                    Posterior& posterior, std::vector<float>& expected) {
  expected.resize(std::max(column.levels, 1));
  if (column.levels == 0 || column.is_multinomial()) {
    expect_cell(stored.mixture, column, position, posterior, expected.data());
    stored.encoding.decode(column, expected);
    return;
  }
  std::array<float, most_features> contrast_means;
  expect_cell(stored.mixture, column, position, posterior, contrast_means.data());
  for (int level = 0; level < column.levels; ++level) {
    const float* contrasts = stored.encoding.contrasts_of(column, level);
    expected[level] =
        stored.encoding.frequencies[column.first_level + level] *
        std::inner_product(contrasts, contrasts + column.features, contrast_means.data(), 1.0F);
  }
}

Fills predict_ensemble(const std::vector<WeightedMixture>& mixtures, const Table& table,
                       bool probabilities, Context& context) {
  constexpr int block_rows = 128;
  context.expect(count_blocks(table, block_rows) * static_cast<double>(mixtures.size()));
  return fill_row_blocks(table, block_rows, context, [&](const Table& block, int /*index*/) {
    Sums sums(block);
    for (const WeightedMixture& mixture : mixtures) {
      sums.add(mixture);
      context.advance();
    }
    return sums.fills(probabilities);
  });
}

}  // namespace infill
