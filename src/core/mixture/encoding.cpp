#include "core/mixture/encoding.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "core/base/fields.h"
#include "core/base/indices.h"

namespace infill {
namespace {

// Contrast j sets the j-th commonest level against all rarer ones, so the levels beyond the last
// contrast share one point.
void append_contrasts(const float* frequencies, int levels, int features,
                      std::vector<float>& target) {
  std::vector<int> ranked = first_numbers(levels);
  std::stable_sort(ranked.begin(), ranked.end(),
                   [&](int first, int second) { return frequencies[first] > frequencies[second]; });
  const std::size_t start = target.size();
  target.resize(start + static_cast<std::size_t>(levels) * features, 0.0F);
  for (int feature = 0; feature < features; ++feature) {
    const double own = frequencies[ranked[feature]];
    double rarer = 0;
    for (int rank = feature + 1; rank < levels; ++rank) rarer += frequencies[ranked[rank]];
    const double scale = 1 / std::sqrt(own * rarer * (own + rarer));
    for (int rank = feature; rank < levels; ++rank) {
      target[start + ranked[rank] * features + feature] =
          static_cast<float>(scale * (rank == feature ? rarer : -own));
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
void lay_out(MixtureEncoding& encoding) {
  int levels = 0;
  for (EncodedColumn& column : encoding.columns) {
    column.first_feature = encoding.features;
    column.first_level = levels;
    column.first_contrast = static_cast<int>(encoding.contrasts.size());
    column.first_multinomial_level = encoding.multinomial_levels;
    encoding.features += column.features;
    levels += column.levels;
    if (encoding.features > most_features)
      throw std::invalid_argument("A mixture has too many columns.");
    if (column.is_multinomial()) {
      encoding.multinomial_levels += column.levels;
    } else if (column.levels > 0) {
      append_contrasts(&encoding.frequencies[column.first_level], column.levels, column.features,
                       encoding.contrasts);
    }
  }
}

// Makes a numeric column a multinomial over its distinct values, and gives the level of each.
std::vector<double> append_codes(std::vector<double> values, EncodedColumn& column,
                                 MixtureEncoding& encoding) {
  std::vector<double> codes = values;
  std::sort(codes.begin(), codes.end());
  codes.erase(std::unique(codes.begin(), codes.end()), codes.end());
  column.first_code = static_cast<int>(encoding.codes.size());
  column.levels = static_cast<int>(codes.size());
  encoding.codes.insert(encoding.codes.end(), codes.begin(), codes.end());
  for (double& value : values) value = encoding.level_of(column, value);
  return values;
}

void describe_column(Record record, EncodedColumn& column) {
  const Record warp = record.record("warp");
  warp.value("centre", column.warp.centre);
  warp.value("spread", column.warp.spread);
  warp.value("shift", column.warp.shift);
  warp.value("scale", column.warp.scale);
  record.value("smallest", column.smallest);
  record.value("largest", column.largest);
  record.value("levels", column.levels);
  record.value("features", column.features);
}

}  // namespace

int MixtureEncoding::level_of(const EncodedColumn& column, double cell) const {
  if (!column.is_coded()) return static_cast<int>(cell);
  const double* own = &codes[column.first_code];
  int level = 0;
  while (level + 1 < column.levels && cell - own[level] > own[level + 1] - cell) ++level;
  return level;
}

void MixtureEncoding::decode(const EncodedColumn& column, std::vector<float>& expected) const {
  if (!column.is_coded()) return;
  const double mean =
      std::inner_product(expected.begin(), expected.end(), &codes[column.first_code], 0.0);
  expected.assign(1, static_cast<float>(mean));
}

MixtureEncoding make_encoding(const Table& table, const EncodingOptions& options) {
  MixtureEncoding encoding;
  for (int index = 0; index < table.width(); ++index) {
    std::vector<double> values = table.cells(index, table.observed_rows(index));
    EncodedColumn column;
    column.levels = table.columns[index].levels;
    if (!values.empty() &&
        std::count(options.coded_columns.begin(), options.coded_columns.end(), index) > 0) {
      values = append_codes(values, column, encoding);
    }
    column.features =
        column.levels > 0 ? std::min(options.contrast_counts.at(index), column.levels - 1) : 1;
    if (column.levels > 0) {
      append_frequencies(values, column.levels, encoding.frequencies);
    } else if (!values.empty()) {
      column.smallest = *std::min_element(values.begin(), values.end());
      column.largest = *std::max_element(values.begin(), values.end());
      column.warp = choose_warp(values, options.least_gain);
    }
    encoding.columns.push_back(column);
  }
  lay_out(encoding);
  return encoding;
}

void describe_encoding(Record record, MixtureEncoding& encoding, const Table& table) {
  record.table("columns", encoding.columns, describe_column);
  record.array("frequencies", encoding.frequencies);
  if (record.has("codes")) record.array("codes", encoding.codes);
  if (!record.reading()) return;
  require_intact(encoding.columns.size() == table.columns.size());
  std::size_t levels = 0;
  std::size_t codes = 0;
  for (int index = 0; index < table.width(); ++index) {
    EncodedColumn& column = encoding.columns[index];
    if (!table.columns[index].categorical() && column.levels > 0 && column.is_multinomial()) {
      column.first_code = static_cast<int>(codes);
      codes += column.levels;
    }
    require_intact(column.is_coded() || column.levels == table.columns[index].levels);
    require_intact(column.levels > 0 ? column.features >= 0 && column.features < column.levels
                                     : column.features == 1);
    levels += column.levels;
  }
  require_intact(encoding.frequencies.size() == levels && encoding.codes.size() == codes);
  for (const float frequency : encoding.frequencies)
    require_intact(frequency > 0 && frequency <= 1);
  lay_out(encoding);
}

Rows::Rows(const MixtureEncoding& encoding, int count)
    : encoding_(&encoding),
      features_(encoding.features),
      values_(static_cast<std::size_t>(count) * features_),
      order_(values_.size()),
      observed_(count),
      cells_(encoding.columns.size()) {
  for (const EncodedColumn& column : encoding.columns)
    multinomials_ += column.is_multinomial() ? 1 : 0;
  multinomial_levels_.resize(static_cast<std::size_t>(count) * multinomials_);
}

void Rows::set(int index, const double* cells) {
  const std::size_t start = static_cast<std::size_t>(index) * features_;
  float* values = values_.data() + start;
  std::uint8_t* order = order_.data() + start;
  int* multinomial_level =
      multinomial_levels_.data() + static_cast<std::size_t>(index) * multinomials_;
  int observed = 0;
  int first_missing = features_;
  for (const EncodedColumn& column : encoding_->columns) {
    const double cell = *cells++;
    const bool missing = is_missing(cell);
    for (int feature = 0; feature < column.features; ++feature) {
      order[missing ? --first_missing : observed++] = column.first_feature + feature;
    }
    if (column.is_multinomial()) {
      *multinomial_level++ =
          missing ? -1 : column.first_multinomial_level + encoding_->level_of(column, cell);
    } else if (!missing && column.levels > 0) {
      std::copy_n(encoding_->contrasts_of(column, static_cast<int>(cell)), column.features,
                  values + column.first_feature);
    } else if (!missing) {
      // A new row may be arbitrarily far out, and its square must fit a float.
      constexpr double far = 1e6;
      values[column.first_feature] = std::clamp(column.warp.forward(cell), -far, far);
    }
  }
  std::reverse(order + observed, order + features_);
  observed_[index] = observed;
}

void Rows::set(int index, const Table& table, int row) {
  for (int column = 0; column < table.width(); ++column) cells_[column] = table.at(row, column);
  set(index, cells_.data());
}

float* Rows::complete(int index) {
  const std::size_t start = static_cast<std::size_t>(index) * features_;
  std::iota(order_.data() + start, order_.data() + start + features_, 0);
  observed_[index] = features_;
  return values_.data() + start;
}

}  // namespace infill
