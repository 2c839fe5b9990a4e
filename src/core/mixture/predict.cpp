#include "core/mixture/predict.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <utility>

#include "core/base/chunked_fills.h"
#include "core/base/simplex.h"

namespace infill {
namespace {

// After condition(): a bank's level probabilities for a missing categorical cell, which are linear
// in the expected contrasts and so may stray outside 0 to 1.
void expect_levels(const StoredBank& stored, const ViewColumn& column, int position,
                   Posterior& posterior, std::vector<float>& probabilities) {
  probabilities.resize(column.levels);
  if (column.is_tally()) {
    expect_cell(stored.bank, column, position, posterior, probabilities.data());
    return;
  }
  std::array<float, most_slots> expected;
  expect_cell(stored.bank, column, position, posterior, expected.data());
  for (int level = 0; level < column.levels; ++level) {
    const float* contrasts = stored.view.contrasts_of(column, level);
    probabilities[level] =
        stored.view.frequencies[column.first_level + level] *
        std::inner_product(contrasts, contrasts + column.slots, expected.data(), 1.0F);
  }
}

// For each missing cell of some rows, row after row: the weighted sum of the banks' guesses, or of
// their probabilities for each level.
class Sums {
 public:
  Sums(const Table& table, std::vector<int> rows) : table_(table), incomplete_(std::move(rows)) {
    std::size_t size = 0;
    for (const Column& column : table.columns) {
      for (const int row : incomplete_) {
        if (is_missing(column.values[row])) size += std::max(column.levels, 1);
      }
    }
    sums_.resize(size);
  }

  void add(const WeightedBank& weighted) {
    const View& view = weighted.stored.view;
    const Bank& bank = weighted.stored.bank;
    Rows rows(view, 1);
    Posterior posterior(bank.shape);
    std::vector<float> expected;
    float* sum = sums_.data();
    for (const int row : incomplete_) {
      rows.set(0, table_, row);
      condition(bank, rows[0], every_block, posterior);
      int position = rows[0].observed;
      for (int index = 0; index < table_.width(); ++index) {
        if (!is_missing(table_.at(row, index))) continue;
        const ViewColumn& column = view.columns[index];
        if (column.levels > 0) {
          expect_levels(weighted.stored, column, position, posterior, expected);
        } else {
          expected.resize(1);
          expect_cell(bank, column, position, posterior, expected.data());
        }
        for (const float value : expected) *sum++ += weighted.weights[index] * value;
        position += column.slots;
      }
    }
  }

  void write(ChunkedFills::Chunk& chunk) {
    float* sum = sums_.data();
    for (const int row : incomplete_) {
      for (int index = 0; index < table_.width(); ++index) {
        if (!is_missing(table_.at(row, index))) continue;
        const int levels = table_.columns[index].levels;
        require_intact(std::isfinite(*sum));
        if (levels == 0) {
          chunk.put(index, *sum++);
          continue;
        }
        const auto likeliest = static_cast<int>(std::max_element(sum, sum + levels) - sum);
        project_to_simplex(sum, levels);
        chunk.put(index, likeliest, sum);
        sum += levels;
      }
    }
  }

 private:
  const Table& table_;
  std::vector<int> incomplete_;
  std::vector<float> sums_;
};

}  // namespace

Fills predict_mixture(const std::vector<WeightedBank>& banks, const Table& table, bool shares,
                      Context& context) {
  ChunkedFills fills(table, shares);
  context.expect(static_cast<double>(fills.chunks()) * static_cast<double>(banks.size()));
  context.parallel_for(fills.chunks(), [&](int index, int /*worker*/) {
    ChunkedFills::Chunk chunk = fills.chunk(index);
    Sums sums(table, chunk.incomplete_rows());
    for (const WeightedBank& bank : banks) {
      sums.add(bank);
      context.advance();
    }
    sums.write(chunk);
  });
  return fills.release();
}

}  // namespace infill
