#include <algorithm>
#include <cmath>

#include "core/base/indices.h"
#include "core/stats/point_masses.h"
#include "core/synth/encoding.h"

namespace infill {
namespace {

using Entry = EncodedTable::Entry;

// A column's cells in ascending order, each with its row.
using Ranked = std::vector<std::pair<double, int>>;

Ranked rank_cells(const Column& column, int rows) {
  Ranked ranked(rows);
  for (int row = 0; row < rows; ++row) ranked[row] = {column.values[row], row};
  std::sort(ranked.begin(), ranked.end());
  return ranked;
}

// Calls body(first, end) for each run of equal cells.
template <typename Body>
void for_each_tie(const Ranked& ranked, const Body& body) {
  for (std::size_t first = 0, end = 0; first < ranked.size(); first = end) {
    while (end < ranked.size() && ranked[end].first == ranked[first].first) ++end;
    body(first, end);
  }
}

// Tukey's lambda distribution is close to the normal, and its quantiles have a closed form. The
// spread puts a score's changes on a par with those of a one-hot choice.
double normal_score(double share) {
  constexpr double spread = 0.5;
  return spread * 4.91 * (std::pow(share, 0.14) - std::pow(1 - share, 0.14));
}

// Finds the points, and returns the other numbers in ascending order.
std::vector<double> split_off_points(const Ranked& ranked, ColumnCode& code) {
  constexpr PointMassRule every_level{0, 1};
  constexpr PointMassRule common_number{0.1, 4};
  std::vector<double> rest;
  rest.reserve(ranked.size());
  for (const auto& [cell, row] : ranked) rest.push_back(cell);
  code.points = find_point_masses(rest, code.categorical ? every_level : common_number);
  const auto is_point = [&](double cell) { return code.point_of(cell) >= 0; };
  rest.erase(std::remove_if(rest.begin(), rest.end(), is_point), rest.end());
  return rest;
}

// One column's entries, row after row. Features count from the column's first.
struct ColumnEntries {
  int size = 1;
  std::vector<Entry> entries;

  Entry* of(int row) { return &entries[static_cast<std::size_t>(row) * size]; }
};

void encode_points(const Ranked& ranked, ColumnCode& code, ColumnEntries& column) {
  const int values = code.modes.empty() ? 0 : 1;  // the features ahead of the choices
  for (const auto& [cell, row] : ranked) {
    const int point = code.point_of(cell);
    if (point < 0) continue;
    ++code.counts[point];
    column.of(row)[values] = {values + point, 1};
  }
}

// Points get a score too, which tells the networks how the column's cells are ordered.
void encode_scores(const Ranked& ranked, ColumnCode& code, ColumnEntries& column) {
  const auto rows = static_cast<double>(ranked.size());
  std::vector<double> scores;
  for_each_tie(ranked, [&](std::size_t first, std::size_t end) {
    const bool is_point = code.point_of(ranked[first].first) >= 0;
    const double score = normal_score(static_cast<double>(first + end) / 2 / rows);
    for (std::size_t rank = first; rank < end; ++rank) {
      Entry* entries = column.of(ranked[rank].second);
      entries[0].value = static_cast<float>(score);
      if (is_point) continue;
      if (column.size > 1) entries[1] = {code.choices(), 1};
      scores.push_back(score);
    }
  });
  code.counts.back() = static_cast<double>(scores.size());
  code.value_quantiles = spaced_quantiles(scores, 1024);
}

void encode_modes(const Ranked& ranked, bool soft, ColumnCode& code, ColumnEntries& column,
                  Random& random) {
  const auto points = static_cast<int>(code.points.size());
  const auto modes = static_cast<int>(code.modes.size());
  std::vector<double> posteriors;
  for_each_tie(ranked, [&](std::size_t first, std::size_t end) {
    const double cell = ranked[first].first;
    if (code.point_of(cell) >= 0) return;
    responsibilities(code.modes, cell, posteriors);
    const int likeliest = place_of_largest(posteriors.data(), modes);
    for (std::size_t rank = first; rank < end; ++rank) {
      const int mode = soft ? likeliest : random.category(posteriors.data(), modes);
      const double offset = (cell - code.modes[mode].mean) / (4 * code.modes[mode].deviation);
      Entry* entries = column.of(ranked[rank].second);
      entries[0].value = static_cast<float>(std::clamp(offset, -0.99, 0.99));
      ++code.counts[points + mode];
      for (int shown = 0; shown < column.size - 1; ++shown) {
        entries[1 + shown] = soft ? Entry{1 + points + shown, static_cast<float>(posteriors[shown])}
                                  : Entry{1 + points + mode, 1};
      }
    }
  });
}

ColumnEntries encode_column(const Column& cells, int rows, NumberCoding coding, Random random,
                            ColumnCode& code) {
  const Ranked ranked = rank_cells(cells, rows);
  code.categorical = cells.categorical();
  const std::vector<double> rest = split_off_points(ranked, code);
  const bool soft = coding == NumberCoding::plain_modes;
  if (!rest.empty() && coding == NumberCoding::scores) {
    code.modes.resize(1);
    code.quantiles = spaced_quantiles(rest, 4096);
  } else if (!rest.empty()) {
    code.modes = soft ? fit_plain_modes(rest, random) : fit_variational_modes(rest, random);
  }
  code.counts.resize(code.points.size() + code.modes.size());

  ColumnEntries column;
  if (!rest.empty() && code.choices() > 1)
    column.size += soft ? static_cast<int>(code.modes.size()) : 1;
  column.entries.resize(static_cast<std::size_t>(rows) * column.size);
  encode_points(ranked, code, column);
  if (!code.quantiles.empty()) {
    encode_scores(ranked, code, column);
  } else if (!rest.empty()) {
    encode_modes(ranked, soft, code, column, random);
  }
  return column;
}

}  // namespace

EncodedTable::EncodedTable(const Table& source, NumberCoding coding, const Random& random,
                           Context& context)
    : table(source) {
  std::vector<ColumnCode> codes(table.width());
  std::vector<ColumnEntries> columns(table.width());
  context.parallel_for(table.width(), [&](int column, int /*worker*/) {
    columns[column] = encode_column(table.columns[column], table.rows, coding,
                                    random.stream(column), codes[column]);
  });
  encoding = Encoding(std::move(codes));

  for (const ColumnEntries& column : columns) row_size_ += column.size;
  entries_.reserve(row_size_ * table.rows);
  for (int row = 0; row < table.rows; ++row) {
    if (row % 1024 == 0) context.check();
    for (int column = 0; column < table.width(); ++column) {
      const ColumnCode& code = encoding.columns[column];
      const int first = code.value_feature >= 0 ? code.value_feature : code.choice_feature;
      const Entry* entries = columns[column].of(row);
      for (int index = 0; index < columns[column].size; ++index) {
        entries_.push_back({first + entries[index].feature, entries[index].value});
      }
    }
  }
}

void EncodedTable::gather(const std::vector<int>& chosen, MatrixView batch) const {
  batch.fill(0);
  for (int member = 0; member < batch.columns; ++member) {
    const Entry* entries = &entries_[chosen[member] * row_size_];
    for (std::size_t index = 0; index < row_size_; ++index) {
      batch.at(entries[index].feature, member) += entries[index].value;
    }
  }
}

}  // namespace infill
