#pragma once

#include <array>
#include <vector>

#include "core/base/bytes.h"
#include "core/tree/bins.h"

// Columns with gaps as predictors. Each has two views, with its gaps below and above all values, so
// that a split can send them either way.
namespace infill {

// Shallow trees gain nothing from more, and search fewer sooner.
constexpr int coarse_bins = 32;

struct GapBinning {
  Binning values;  // of a number, or of the ranks of unordered levels
  // By level of an unordered factor, its rank by frequency. An order that came from a target would
  // carry that target into the predictor.
  std::vector<int> ranks;
  // Trees know nothing of gaps in a column that had next to none. There, a gap is read as
  // `typical`.
  bool has_gaps = false;
  double typical = 0;
};

struct GapBins {
  int count = 0;
  // Gaps have the first bin to themselves in the first view, and the last in the second.
  std::array<std::vector<Bin>, 2> views;
};

GapBinning choose_gap_binning(const Column& column, int rows);
GapBins bin_with_gaps(const GapBinning& binning, const Column& column, int rows);
void describe_gap_binning(Record record, GapBinning& binning, const Column& column);

}  // namespace infill
