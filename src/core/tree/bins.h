#pragma once

#include <cstdint>
#include <vector>

#include "core/base/context.h"
#include "core/base/table.h"

namespace infill {

using Bin = std::uint8_t;
constexpr int max_bins = 256;

// How the values of one column map to bins.
struct Binning {
  // A value's bin is the number of edges below it.
  std::vector<double> edges;
  // Above 0 for an unordered factor, which has no edges: each forest orders its levels anew.
  int levels = 0;

  int bins() const { return static_cast<int>(edges.size()) + 1; }
  Bin bin(double value) const;
  std::vector<Bin> bins_of(const std::vector<double>& values) const;
};

// One bin for each observed value if there are at `most` so many. Otherwise quantile bins that
// narrow towards the tails, where one bin would span the widest range of values. A few more divide
// the empty stretch up to any outlier.
Binning choose_binning(const Column& column, int rows, std::size_t most = max_bins);

// A table as trees see it, one byte a cell. A missing cell is in the first bin until it is set.
class BinnedTable {
 public:
  BinnedTable(const Table& table, Context& context);
  BinnedTable(const Table& table, std::vector<Binning> binnings, Context& context);

  int rows() const { return rows_; }
  int width() const { return static_cast<int>(binnings_.size()); }
  const std::vector<Binning>& binnings() const { return binnings_; }

  // A column has codes if it is an unordered factor, and bins if not.
  const Bin* bins(int column) const { return bins_[column].data(); }
  const int* codes(int column) const { return codes_[column].data(); }

  // The edges stay as they were chosen, so new fills cost no sorting.
  void set(int row, int column, double value);
  void set(int column, const std::vector<int>& rows, const std::vector<double>& values);

 private:
  int rows_;
  std::vector<Binning> binnings_;
  std::vector<std::vector<Bin>> bins_;
  std::vector<std::vector<int>> codes_;
};

}  // namespace infill
