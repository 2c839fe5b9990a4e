#include "core/mixture/leave_out.h"

#include <algorithm>
#include <cstddef>
#include <limits>

#include "core/base/row_blocks.h"
#include "core/stats/simplex.h"

namespace infill {
namespace {

// A mixture with less weight in a column is not asked about it.
constexpr float least_weight = 1e-5F;

// What forgetting a row does to a block of components. A log probability for each multinomial
// comes last.
enum Term { responsibility, pull_factor, precision_factor, far, log_constant, multinomial_terms };

std::size_t scratch_entries(const MixtureEncoding& encoding) {
  int entries = 0;
  for (const EncodedColumn& column : encoding.columns) {
    entries = std::max({entries, column.levels,
                        triangle(column.features) + column.features * (encoding.features + 1)});
  }
  return entries;
}

// One mixture and one row at a time.
struct RowState {
  RowState(const StoredMixture& stored, const Influence& own)
      : encoding(stored.encoding),
        mixture{stored.mixture.shape, stored.mixture.parameters, own.sharpness},
        influence(own),
        with(mixture.shape),
        without(mixture.shape),
        terms(mixture.shape.blocks() * (multinomial_terms + encoding.columns.size())),
        scratch(scratch_entries(encoding)) {
    // A component that is far only in one cell matters once that cell is left out.
    with.reach *= 2;
  }

  Entry* terms_of(std::size_t block) {
    return &terms[block * (multinomial_terms + encoding.columns.size())];
  }
  const Entry* counts_of(std::size_t block) const {
    return &influence.counts[block * (Influence::levels + encoding.multinomial_levels)];
  }

  const MixtureEncoding& encoding;
  Mixture mixture;
  const Influence& influence;
  Row row{};
  float learned = 0;  // 1 if the mixture learned from the row
  Posterior with;
  Posterior without;
  AlignedVector<Entry> terms;
  AlignedVector<Entry> scratch;
};

}  // namespace
}  // namespace infill

#define INFILL_KERNELS "core/mixture/leave_out_kernels.h"
#include "core/simd/for_each_target.h"

namespace infill {
namespace {

// Adds one mixture's part to the `sums` of each column, which hold its observed cells in turn.
void add_guesses(const WeightedMixture& weighted, const Influence& influence, const Table& block,
                 int first_row, std::vector<std::vector<float>>& sums) {
  RowState state(weighted.stored, influence);
  Rows rows(state.encoding, 1);
  std::vector<float> expected;
  std::vector<std::size_t> next(block.width());
  for (int row = 0; row < block.rows; ++row) {
    rows.set(0, block, row);
    state.row = rows[0];
    state.learned = influence.learned.at(first_row + row);
    condition(state.mixture, state.row, every_block, state.with);
    INFILL_DISPATCH(paired::forget_row)(state);
    int position = 0;
    int multinomial = -1;
    for (int index = 0; index < block.width(); ++index) {
      const EncodedColumn& column = state.encoding.columns[index];
      multinomial += column.is_multinomial() ? 1 : 0;
      const double cell = block.at(row, index);
      if (is_missing(cell)) continue;
      expected.assign(std::max(block.columns[index].levels, 1), 0);
      if (weighted.weights[index] > least_weight && column.is_multinomial()) {
        expected.resize(column.levels);
        INFILL_DISPATCH(paired::leave_out_cell)(state, column, multinomial);
        INFILL_DISPATCH(paired::expect_forgotten_levels)
        (state, column, state.encoding.level_of(column, cell), expected.data());
        state.encoding.decode(column, expected);
      } else if (weighted.weights[index] > least_weight) {
        INFILL_DISPATCH(paired::leave_out_cell)(state, column, position);
        expect_outputs(weighted.stored, column, 0, state.without, expected);
      }
      for (const float value : expected) {
        sums[index][next[index]++] += weighted.weights[index] * value;
      }
      position += column.features;
    }
  }
}

}  // namespace

Fills guess_observed_cells(const std::vector<WeightedMixture>& mixtures,
                           const std::vector<Influence>& influences, const Table& table,
                           Context& context) {
  constexpr int block_rows = 128;
  return fill_row_blocks(table, block_rows, context, [&](const Table& block, int part) {
    std::vector<std::vector<float>> sums(block.width());
    for (int column = 0; column < block.width(); ++column) {
      sums[column].resize(block.observed_rows(column).size() *
                          std::max(block.columns[column].levels, 1));
    }
    for (std::size_t index = 0; index < mixtures.size(); ++index) {
      add_guesses(mixtures[index], influences[index], block, part * block_rows, sums);
      context.check();
    }
    Fills guesses(block.width());
    for (int column = 0; column < block.width(); ++column) {
      const int levels = block.columns[column].levels;
      std::vector<float>& own = sums[column];
      if (levels == 0) {
        guesses[column].values.assign(own.begin(), own.end());
        continue;
      }
      for (std::size_t cell = 0; cell < own.size(); cell += levels) {
        project_to_simplex(&own[cell], levels);
        const float* first = &own[cell];
        guesses[column].values.push_back(
            static_cast<double>(std::max_element(first, first + levels) - first));
      }
      guesses[column].probabilities = std::move(own);
    }
    return guesses;
  });
}

}  // namespace infill
