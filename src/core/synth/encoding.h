#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/random.h"
#include "core/base/table.h"

// How the GANs see a complete table. Each cell makes a choice, written one-hot: either a point (a
// level, or a number that many rows share) or a mode. A mode comes with a value that places the
// number within it. The features of all columns, in order, are a network's features.
namespace infill {

// The modes of one numeric column are a mixture of Gaussians in one dimension.
struct Mode {
  double mean = 0;
  double deviation = 1;
  // The log of the mode's responsibility for a value at its mean, up to a shared constant.
  double log_height = 0;
};

// CTGAN's: variational, with a stick-breaking prior, and without the modes of little weight.
std::vector<Mode> fit_variational_modes(const std::vector<double>& sorted, Random& random);
// TGAN's: five modes of maximum likelihood.
std::vector<Mode> fit_plain_modes(const std::vector<double>& sorted, Random& random);

// Sets a share for each mode, and returns the log of their total before they were normalised.
double responsibilities(const std::vector<Mode>& modes, double value,
                        std::vector<double>& posteriors);

enum class NumberCoding {
  scores,             // one mode, whose value is the number's normal score
  variational_modes,  // CTGAN's: a drawn mode, and (number - mean) / (4 * deviation)
  plain_modes         // TGAN's: the same for the likeliest mode, with all responsibilities shown
};

struct ColumnCode {
  bool categorical = false;
  std::vector<double> points;  // ascending
  std::vector<Mode> modes;
  std::vector<double> counts;  // the rows that make each choice: points, then modes
  // For scores: evenly spaced quantiles of the numbers that are not points, and of the values that
  // the generator gives for them. Decoding maps the second onto the first.
  std::vector<double> quantiles;
  std::vector<double> value_quantiles;

  int value_feature = -1;   // none if every cell is a point
  int choice_feature = -1;  // none if every cell is in one mode

  int choices() const { return static_cast<int>(counts.size()); }
  // The choice that stands for exactly this number or level, or -1.
  int point_of(double cell) const;
  int choice_in(MatrixView outputs, int member) const;
  // `outputs` holds logits and raw values, as a generator gives them.
  double decode(MatrixView outputs, int member) const;
};

// The features that one activation covers.
struct Block {
  enum class Kind { score, offset, choice };

  Kind kind;
  int column;
  int first;
  int size;

  MatrixView of(MatrixView features) const { return features.row_range(first, size); }
  // A score stays as it is, an offset within a mode gets tanh, and a choice gets softmax.
  void activate(MatrixView outputs, float temperature, MatrixView rows) const;
  void chain(MatrixView rows, float temperature, MatrixView gradient) const;
};

struct Encoding {
  std::vector<ColumnCode> columns;
  std::vector<Block> blocks;
  int features = 0;

  Encoding() = default;
  explicit Encoding(std::vector<ColumnCode> codes);

  // Writes a column's cells side by side, and the next column's `stride` places further on.
  void decode(MatrixView outputs, double* cells, std::ptrdiff_t stride) const;
};

// A table's encoding with its rows, of which only the features in use are kept.
class EncodedTable {
 public:
  EncodedTable(const Table& table, NumberCoding coding, const Random& random, Context& context);

  // Writes the features of the chosen rows, one to each column of `batch`.
  void gather(const std::vector<int>& chosen, MatrixView batch) const;

  Table table;
  Encoding encoding;

  struct Entry {
    int feature;
    float value;
  };

 private:
  std::size_t row_size_ = 0;
  std::vector<Entry> entries_;
};

// At most `count` evenly spaced order statistics, with the smallest and the largest among them.
std::vector<double> spaced_quantiles(const std::vector<double>& sorted, std::size_t count);

}  // namespace infill
