#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/table.h"
#include "core/mixture/warp.h"

// How a mixture sees a table. A numeric column is one Gaussian slot. A categorical column is
// either several slots of contrasts, or a tally: each component has its own level probabilities.
namespace infill {

// Slots are numbered in a byte.
constexpr int most_slots = 255;

struct ViewOptions {
  double least_gain = 0;             // see choose_warp(); infinite for curves on wild columns only
  std::vector<int> contrast_counts;  // the slots of each categorical column; 0 makes it a tally
};

struct ViewColumn {
  Warp warp;
  double smallest = 0;  // observed
  double largest = 0;
  int levels = 0;
  int first_slot = 0;
  int slots = 0;        // 0 for a tally
  int first_level = 0;  // in View::frequencies
  int first_contrast = 0;
  int first_tally_level = 0;

  bool is_tally() const { return slots == 0; }
};

struct View {
  std::vector<ViewColumn> columns;
  std::vector<float> frequencies;
  // Per column, levels by slots. Under the observed frequencies they have mean 0 and identity
  // covariance, so a level's probability is frequency * (1 + its contrasts . the expected slots).
  std::vector<float> contrasts;
  int slots = 0;
  int tally_levels = 0;

  const float* contrasts_of(const ViewColumn& column, int level) const {
    return &contrasts[column.first_contrast + level * column.slots];
  }
};

View make_view(const Table& table, const ViewOptions& options);
void write_view(const View& view, ByteWriter& writer);
View read_view(ByteReader& reader, const Table& table);

// One row as the kernels read it.
struct Row {
  const float* values;        // by slot
  const std::uint8_t* order;  // the observed slots, then the missing ones, each ascending
  int observed;
  const int* tally_levels;  // one for each tally column, -1 where missing
  int tallies;
};

class Rows {
 public:
  Rows(const View& view, int count);

  // `cells` has one value for each column of the view.
  void set(int index, const double* cells);
  void set(int index, const Table& table, int row);
  // Declares every slot observed, and returns them for the caller to fill in.
  float* complete(int index);

  int count() const { return static_cast<int>(observed_.size()); }
  Row operator[](std::size_t index) const {
    return {values_.data() + index * slots_, order_.data() + index * slots_, observed_[index],
            tally_levels_.data() + index * tallies_, tallies_};
  }

 private:
  const View* view_;
  int slots_;
  int tallies_ = 0;
  std::vector<float> values_;
  std::vector<std::uint8_t> order_;
  std::vector<int> observed_;
  std::vector<int> tally_levels_;
  std::vector<double> cells_;
};

}  // namespace infill
