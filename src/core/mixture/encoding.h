#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/table.h"
#include "core/stats/warp.h"

// How a mixture sees a table. A numeric column is one Gaussian feature. A categorical column is
// either several features of contrasts, or a multinomial: each component has its own level
// probabilities. A number with few values may be a multinomial too, with those codes as levels.
namespace infill {

// Features are numbered in a byte.
constexpr int most_features = 255;

struct EncodingOptions {
  double least_gain = 0;  // see choose_warp(); infinite for curves on wild columns only
  // The features of each categorical column; 0 makes it a multinomial.
  std::vector<int> contrast_counts;
  std::vector<int> coded_columns = {};  // numbers that are to be multinomials
};

struct EncodedColumn {
  Warp warp;
  double smallest = 0;  // observed
  double largest = 0;
  int levels = 0;
  int first_feature = 0;
  int features = 0;     // 0 for a multinomial
  int first_level = 0;  // in MixtureEncoding::frequencies
  int first_contrast = 0;
  int first_multinomial_level = 0;
  int first_code = -1;  // in MixtureEncoding::codes, if it has any

  bool is_coded() const { return first_code >= 0; }
  bool is_multinomial() const { return features == 0; }
};

struct MixtureEncoding {
  std::vector<EncodedColumn> columns;
  std::vector<float> frequencies;
  std::vector<double> codes;  // ascending within a column
  // Per column, levels by features. Under the observed frequencies they have mean 0 and identity
  // covariance, so a level's probability is frequency * (1 + its contrasts . the expected
  // features).
  std::vector<float> contrasts;
  int features = 0;
  int multinomial_levels = 0;

  // Of a category, or of the code that is nearest to a number.
  int level_of(const EncodedColumn& column, double cell) const;
  // Turns the probabilities of a coded number's levels into its mean, and leaves others alone.
  void decode(const EncodedColumn& column, std::vector<float>& expected) const;

  const float* contrasts_of(const EncodedColumn& column, int level) const {
    return &contrasts[column.first_contrast + level * column.features];
  }
};

MixtureEncoding make_encoding(const Table& table, const EncodingOptions& options);
// Reading checks that the encoding is for a table with these columns.
void describe_encoding(Record record, MixtureEncoding& encoding, const Table& table);

// One row as the kernels read it.
struct Row {
  const float* values;        // by feature
  const std::uint8_t* order;  // the observed features, then the missing ones, each ascending
  int observed;
  const int* multinomial_levels;  // one for each multinomial column, -1 where missing
  int multinomials;
};

class Rows {
 public:
  Rows(const MixtureEncoding& encoding, int count);

  // `cells` has one value for each column of the encoding.
  void set(int index, const double* cells);
  void set(int index, const Table& table, int row);
  // Declares every feature observed, and returns them for the caller to fill in.
  float* complete(int index);

  int count() const { return static_cast<int>(observed_.size()); }
  Row operator[](std::size_t index) const {
    return {values_.data() + index * features_, order_.data() + index * features_, observed_[index],
            multinomial_levels_.data() + index * multinomials_, multinomials_};
  }

 private:
  const MixtureEncoding* encoding_;
  int features_;
  int multinomials_ = 0;
  std::vector<float> values_;
  std::vector<std::uint8_t> order_;
  std::vector<int> observed_;
  std::vector<int> multinomial_levels_;
  std::vector<double> cells_;
};

}  // namespace infill
