#include "core/mixture/view.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "core/base/indices.h"

namespace infill {
namespace {

std::vector<double> observed_values(const Table& table, int column) {
  std::vector<double> values;
  for (const int row : table.observed_rows(column)) values.push_back(table.at(row, column));
  return values;
}

// Contrast j sets the j-th commonest level against all rarer ones, so the levels beyond the last
// contrast share one point.
void append_contrasts(const float* frequencies, int levels, int slots, std::vector<float>& target) {
  std::vector<int> ranked = first_numbers(levels);
  std::stable_sort(ranked.begin(), ranked.end(),
                   [&](int first, int second) { return frequencies[first] > frequencies[second]; });
  const std::size_t start = target.size();
  target.resize(start + static_cast<std::size_t>(levels) * slots, 0.0F);
  for (int slot = 0; slot < slots; ++slot) {
    const double own = frequencies[ranked[slot]];
    double rarer = 0;
    for (int rank = slot + 1; rank < levels; ++rank) rarer += frequencies[ranked[rank]];
    const double scale = 1 / std::sqrt(own * rarer * (own + rarer));
    for (int rank = slot; rank < levels; ++rank) {
      target[start + ranked[rank] * slots + slot] =
          static_cast<float>(scale * (rank == slot ? rarer : -own));
    }
  }
}

void append_frequencies(const std::vector<double>& codes, int levels, std::vector<float>& target) {
  // Holding cells out can leave a level with no row.
  constexpr double floor = 0.25;
  std::vector<double> counts(levels, floor);
  for (const double code : codes) ++counts[static_cast<int>(code)];
  const double total = static_cast<double>(codes.size()) + floor * levels;
  for (const double count : counts) target.push_back(static_cast<float>(count / total));
}

// Places the columns one after another, and derives the contrasts from the frequencies.
void lay_out(View& view) {
  int levels = 0;
  for (ViewColumn& column : view.columns) {
    column.first_slot = view.slots;
    column.first_level = levels;
    column.first_contrast = static_cast<int>(view.contrasts.size());
    column.first_tally_level = view.tally_levels;
    view.slots += column.slots;
    levels += column.levels;
    if (view.slots > most_slots) throw std::invalid_argument("A mixture has too many columns.");
    if (column.is_tally()) {
      view.tally_levels += column.levels;
    } else if (column.levels > 0) {
      append_contrasts(&view.frequencies[column.first_level], column.levels, column.slots,
                       view.contrasts);
    }
  }
}

}  // namespace

View make_view(const Table& table, const ViewOptions& options) {
  View view;
  for (int index = 0; index < table.width(); ++index) {
    const std::vector<double> values = observed_values(table, index);
    ViewColumn column;
    column.levels = table.columns[index].levels;
    column.slots =
        column.levels > 0 ? std::min(options.contrast_counts.at(index), column.levels - 1) : 1;
    if (column.levels > 0) {
      append_frequencies(values, column.levels, view.frequencies);
    } else if (!values.empty()) {
      column.smallest = *std::min_element(values.begin(), values.end());
      column.largest = *std::max_element(values.begin(), values.end());
      column.warp = choose_warp(values, options.least_gain);
    }
    view.columns.push_back(column);
  }
  lay_out(view);
  return view;
}

void write_view(const View& view, ByteWriter& writer) {
  writer.array(view.columns);
  writer.array(view.frequencies);
}

View read_view(ByteReader& reader, const Table& table) {
  View view;
  const Span<ViewColumn> columns = reader.array<ViewColumn>(table.columns.size());
  view.columns.assign(columns.begin(), columns.end());
  std::size_t levels = 0;
  for (int index = 0; index < table.width(); ++index) {
    const ViewColumn& column = columns[index];
    require_intact(column.levels == table.columns[index].levels);
    require_intact(column.levels > 0 ? column.slots >= 0 && column.slots < column.levels
                                     : column.slots == 1);
    levels += column.levels;
  }
  const Span<float> frequencies = reader.array<float>(levels);
  for (const float frequency : frequencies) require_intact(frequency > 0 && frequency <= 1);
  view.frequencies.assign(frequencies.begin(), frequencies.end());
  lay_out(view);
  return view;
}

Rows::Rows(const View& view, int count)
    : view_(&view),
      slots_(view.slots),
      values_(static_cast<std::size_t>(count) * slots_),
      order_(values_.size()),
      observed_(count),
      cells_(view.columns.size()) {
  for (const ViewColumn& column : view.columns) tallies_ += column.is_tally() ? 1 : 0;
  tally_levels_.resize(static_cast<std::size_t>(count) * tallies_);
}

void Rows::set(int index, const double* cells) {
  const std::size_t start = static_cast<std::size_t>(index) * slots_;
  float* values = values_.data() + start;
  std::uint8_t* order = order_.data() + start;
  int* tally_level = tally_levels_.data() + static_cast<std::size_t>(index) * tallies_;
  int observed = 0;
  int first_missing = slots_;
  for (const ViewColumn& column : view_->columns) {
    const double cell = *cells++;
    const bool missing = is_missing(cell);
    for (int slot = 0; slot < column.slots; ++slot) {
      order[missing ? --first_missing : observed++] = column.first_slot + slot;
    }
    if (column.is_tally()) {
      *tally_level++ = missing ? -1 : column.first_tally_level + static_cast<int>(cell);
    } else if (!missing && column.levels > 0) {
      std::copy_n(view_->contrasts_of(column, static_cast<int>(cell)), column.slots,
                  values + column.first_slot);
    } else if (!missing) {
      // A new row may be arbitrarily far out, and its square must fit a float.
      constexpr double far = 1e6;
      values[column.first_slot] = std::clamp(column.warp.forward(cell), -far, far);
    }
  }
  std::reverse(order + observed, order + slots_);
  observed_[index] = observed;
}

void Rows::set(int index, const Table& table, int row) {
  for (int column = 0; column < table.width(); ++column) cells_[column] = table.at(row, column);
  set(index, cells_.data());
}

float* Rows::complete(int index) {
  const std::size_t start = static_cast<std::size_t>(index) * slots_;
  std::iota(order_.data() + start, order_.data() + start + slots_, 0);
  observed_[index] = slots_;
  return values_.data() + start;
}

}  // namespace infill
