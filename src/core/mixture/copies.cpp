#include "core/mixture/copies.h"

#include <algorithm>

#include "core/mixture/mixture.h"

namespace infill {
namespace {

// Sums over the rows in which two features are both observed.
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

  // The share of either feature's variance that the other leaves unexplained.
  double unexplained() const {
    constexpr double fewest_rows = 6;
    const double spreads =
        (count * first_squares - first * first) * (count * second_squares - second * second);
    if (count < fewest_rows || spreads < 1e-6) return 1;
    const double covariance = count * products - first * second;
    return 1 - covariance * covariance / spreads;
  }
};

}  // namespace

std::vector<float> copy_discounts(const Rows& rows, int features) {
  constexpr int enough_rows = 500;
  std::vector<PairSums> pairs(triangle(features));
  for (int index = 0; index < rows.count(); index += 1 + rows.count() / enough_rows) {
    const Row row = rows[index];
    for (int one = 1; one < row.observed; ++one) {
      const int feature = row.order[one];
      for (int two = 0; two < one; ++two) {
        pairs[triangle(feature) + row.order[two]].add(row.values[feature],
                                                      row.values[row.order[two]]);
      }
    }
  }
  std::vector<float> discounts(features, 1.0F);
  for (int feature = 1; feature < features; ++feature) {
    for (int other = 0; other < feature; ++other) {
      const double discount = std::max(20 * pairs[triangle(feature) + other].unexplained(), 0.005);
      for (const int own : {feature, other}) {
        discounts[own] = std::min(discounts[own], static_cast<float>(discount));
      }
    }
  }
  return discounts;
}

}  // namespace infill
