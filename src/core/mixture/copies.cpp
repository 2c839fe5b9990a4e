#include "core/mixture/copies.h"

#include <algorithm>

#include "core/mixture/mixture.h"
#include "core/stats/collinear.h"

namespace infill {
namespace {

double unexplained(const PairSums& pair) {
  constexpr double fewest_rows = 6;
  const double spreads = pair.count * pair.count * pair.first_scatter() * pair.second_scatter();
  return pair.count < fewest_rows || spreads < 1e-6 ? 1 : pair.unexplained();
}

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
      const double discount = std::max(20 * unexplained(pairs[triangle(feature) + other]), 0.005);
      for (const int own : {feature, other}) {
        discounts[own] = std::min(discounts[own], static_cast<float>(discount));
      }
    }
  }
  return discounts;
}

}  // namespace infill
