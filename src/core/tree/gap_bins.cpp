#include "core/tree/gap_bins.h"

#include <algorithm>

#include "core/base/fields.h"
#include "core/base/indices.h"

namespace infill {
namespace {

constexpr int gap_bins = 2;

std::vector<int> ranks_by_frequency(const Column& column, int rows) {
  std::vector<int> counts(column.levels);
  for (int row = 0; row < rows; ++row) {
    if (!is_missing(column.values[row])) ++counts[static_cast<int>(column.values[row])];
  }
  std::vector<int> order = first_numbers(column.levels);
  std::stable_sort(order.begin(), order.end(),
                   [&](int first, int second) { return counts[first] > counts[second]; });
  std::vector<int> ranks(column.levels);
  for (int rank = 0; rank < column.levels; ++rank) {
    ranks[order[rank]] = std::min(rank, coarse_bins - 1);
  }
  return ranks;
}

std::vector<double> as_numbers(const GapBinning& binning, const Column& column, int rows) {
  std::vector<double> values(column.values, column.values + rows);
  if (binning.ranks.empty()) return values;
  for (double& value : values) {
    if (!is_missing(value)) value = binning.ranks[static_cast<int>(value)];
  }
  return values;
}

}  // namespace

GapBinning choose_gap_binning(const Column& column, int rows) {
  constexpr double least_gap_share = 0.02;
  GapBinning binning;
  if (column.categorical() && !column.ordered) binning.ranks = ranks_by_frequency(column, rows);
  std::vector<double> values = as_numbers(binning, column, rows);
  binning.values = choose_binning({values.data()}, rows, coarse_bins);
  values.erase(std::remove_if(values.begin(), values.end(), is_missing), values.end());
  binning.has_gaps = static_cast<double>(values.size()) <= (1 - least_gap_share) * rows;
  if (values.empty()) return binning;
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  binning.typical = *middle;
  return binning;
}

GapBins bin_with_gaps(const GapBinning& binning, const Column& column, int rows) {
  const std::vector<Bin> found = binning.values.bins_of(as_numbers(binning, column, rows));
  GapBins bins{binning.values.bins() + gap_bins, {found, found}};
  const auto typical = static_cast<Bin>(binning.values.bin(binning.typical) + 1);
  const Bin low = binning.has_gaps ? 0 : typical;
  const Bin high = binning.has_gaps ? static_cast<Bin>(bins.count - 1) : typical;
  for (int row = 0; row < rows; ++row) {
    const bool is_gap = is_missing(column.values[row]);
    bins.views[0][row] = is_gap ? low : static_cast<Bin>(found[row] + 1);
    bins.views[1][row] = is_gap ? high : static_cast<Bin>(found[row] + 1);
  }
  return bins;
}

void describe_gap_binning(Record record, GapBinning& binning, const Column& column) {
  record.array("edges", binning.values.edges);
  record.array("ranks", binning.ranks);
  record.value("has_gaps", binning.has_gaps);
  record.value("typical", binning.typical);
  require_intact(
      binning.values.edges.size() < max_bins - gap_bins &&
      (binning.ranks.empty() || binning.ranks.size() == static_cast<std::size_t>(column.levels)));
}

}  // namespace infill
