#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/base/table.h"

// Columns that follow from another: along a line, or by a look-up, as labels do from codes.
namespace infill {

// Sums over the rows in which two numbers are both observed.
struct PairSums {
  double count = 0;
  double first = 0;
  double second = 0;
  double first_squares = 0;
  double second_squares = 0;
  double products = 0;

  void add(double one, double two) {
    ++count;
    first += one;
    second += two;
    first_squares += one * one;
    second_squares += two * two;
    products += one * two;
  }

  // Sums of squares about the mean.
  double first_scatter() const { return first_squares - first * first / count; }
  double second_scatter() const { return second_squares - second * second / count; }

  // The share of either one's variance that a line through the points leaves; NaN if one is flat.
  double unexplained() const {
    const double covariance = products - first * second / count;
    return 1 - covariance * covariance / first_scatter() / second_scatter();
  }
};

// For each column, its aliases: the others whose values or codes correlate with it by `threshold`
// or more, in either direction, over those of `rows` where both are observed. A factor is also an
// alias of a column that holds the same categories under other codes.
std::vector<std::vector<int>> find_collinear(const Table& table, const std::vector<int>& rows,
                                             double threshold, Context& context);

// Whether `fine` decides the factor `coarse` in all of `rows` that hold both, and in too many for
// chance: each of its levels has one class, as cities have a country, or it is a number and the
// classes are cuts of it.
bool decides(const Table& table, const std::vector<int>& rows, int fine, int coarse);

// The level of the factor `target` (`labels`) that goes with each value of `source` (`codes`).
struct Recoding {
  int source;
  int target;
  std::vector<double> codes;
  std::vector<double> labels;
};

// Those that hold in every row. `least_surprise` is minus the log of the largest probability of
// that by chance.
std::vector<Recoding> find_recodings(const Table& table, double least_surprise, Context& context);

}  // namespace infill
