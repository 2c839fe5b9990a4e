#include "core/tree/bins.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <utility>

#include "core/base/random.h"

namespace infill {
namespace {

// Sorting more values than this would move the edges by less than a bin.
constexpr int max_sorted = 100000;

std::vector<double> distinct_values(const Column& column, int rows) {
  std::vector<double> values;
  std::copy_if(column.values, column.values + rows, std::back_inserter(values),
               [](double value) { return !is_missing(value); });
  if (values.size() > max_sorted) values = Random(0).sample(std::move(values), max_sorted);
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

// Edges at doubling distances beyond the bulk of the values, as far as any outlier. No observed
// cell may lie there, but the fills that an outlier pulls do, and without these edges they would
// share a bin with the most extreme ordinary values.
std::vector<double> outer_edges(const std::vector<double>& values) {
  constexpr int most_on_a_side = 24;
  constexpr std::size_t fewest_values = 20;
  if (values.size() < fewest_values) return {};
  const double low = values[values.size() / 10];
  const double high = values[values.size() - 1 - values.size() / 10];
  std::vector<double> edges;
  double distance = 4 * (high - low);
  for (int step = 0; step < most_on_a_side; ++step, distance *= 2) {
    if (high + distance < values.back()) edges.push_back(high + distance);
    if (low - distance > values.front()) edges.push_back(low - distance);
  }
  return edges;
}

std::vector<Binning> choose_binnings(const Table& table, Context& context) {
  std::vector<Binning> binnings(table.width());
  context.parallel_for(table.width(), [&](int column, int /*worker*/) {
    binnings[column] = choose_binning(table.columns[column], table.rows);
  });
  return binnings;
}

// Binary searches without branches, since a branch here would be mispredicted half the time.
// Several run side by side, so that none waits for its last step.
template <int Searches>
void find_bins(const std::vector<double>& edges, const double* values, Bin* bins) {
  std::array<std::size_t, Searches> firsts{};
  for (std::size_t count = edges.size(); count > 1; count -= count / 2) {
#pragma GCC unroll 8
    for (int index = 0; index < Searches; ++index) {
      const bool above = edges[firsts[index] + count / 2 - 1] < values[index];
      firsts[index] += static_cast<std::size_t>(above) * (count / 2);
    }
  }
  for (int index = 0; index < Searches && !edges.empty(); ++index) {
    bins[index] = static_cast<Bin>(firsts[index] + (edges[firsts[index]] < values[index] ? 1 : 0));
  }
}

}  // namespace

Bin Binning::bin(double value) const {
  Bin found = 0;
  find_bins<1>(edges, &value, &found);
  return found;
}

std::vector<Bin> Binning::bins_of(const std::vector<double>& values) const {
  constexpr int searches = 8;
  std::vector<Bin> found(values.size());
  std::size_t index = 0;
  for (; index + searches <= values.size(); index += searches) {
    find_bins<searches>(edges, &values[index], &found[index]);
  }
  for (; index < values.size(); ++index) found[index] = bin(values[index]);
  return found;
}

Binning choose_binning(const Column& column, int rows, std::size_t most) {
  if (column.levels > 2 && !column.ordered) return {{}, column.levels};
  const std::vector<double> values = distinct_values(column, rows);
  Binning binning{outer_edges(values)};
  const auto bins =
      static_cast<int>(std::min({values.size(), most, max_bins - binning.edges.size()}));
  // Every bin takes one value, and the spare values are dealt out along half a cosine wave.
  const double spare = static_cast<double>(values.size()) - bins;
  const double half_turn = std::acos(-1.0);
  for (int edge = 1; edge < bins; ++edge) {
    const auto above = edge + std::lround(spare * (1 - std::cos(half_turn * edge / bins)) / 2);
    const double middle = values[above - 1] / 2 + values[above] / 2;
    binning.edges.push_back(middle < values[above] ? middle : values[above - 1]);
  }
  std::sort(binning.edges.begin(), binning.edges.end());
  return binning;
}

BinnedTable::BinnedTable(const Table& table, Context& context)
    : BinnedTable(table, choose_binnings(table, context), context) {}

BinnedTable::BinnedTable(const Table& table, std::vector<Binning> binnings, Context& context)
    : rows_(table.rows), binnings_(std::move(binnings)), bins_(width()), codes_(width()) {
  context.parallel_for(width(), [&](int column, int /*worker*/) {
    if (binnings_[column].levels > 0) {
      codes_[column].resize(rows_);
    } else {
      bins_[column].resize(rows_);
    }
    for (int row = 0; row < rows_; ++row) set(row, column, table.at(row, column));
  });
}

void BinnedTable::set(int row, int column, double value) {
  const Binning& binning = binnings_[column];
  if (binning.levels > 0) {
    codes_[column][row] = is_missing(value) ? 0 : static_cast<int>(value);
  } else {
    bins_[column][row] = binning.bin(value);
  }
}

void BinnedTable::set(int column, const std::vector<int>& rows, const std::vector<double>& values) {
  if (binnings_[column].levels > 0) {
    for (std::size_t cell = 0; cell < rows.size(); ++cell) set(rows[cell], column, values[cell]);
    return;
  }
  const std::vector<Bin> found = binnings_[column].bins_of(values);
  for (std::size_t cell = 0; cell < rows.size(); ++cell) bins_[column][rows[cell]] = found[cell];
}

}  // namespace infill
