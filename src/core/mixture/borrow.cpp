#include "core/mixture/borrow.h"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace infill {
namespace {

constexpr std::size_t most_lenders = 2000;
constexpr std::size_t nearest_lenders = 10;

// One lane of a block of a mixture.
struct Component {
  const Entry* parameters;
  Entry* statistics;
  int lane;

  float& sum(int entry) const { return statistics[entry].lane[lane]; }

  float squared_distance(const Row& row) const {
    float total = 0;
    for (int feature = 0; feature < row.observed; ++feature) {
      const float gap = row.values[feature] - parameters[feature].lane[lane];
      total += gap * gap;
    }
    return total;
  }
};

// Shares `amount` among the levels of the nearest lenders.
void borrow(const Component& component, const MixtureShape& shape, const std::vector<Row>& lenders,
            int multinomial, float amount) {
  std::vector<std::pair<float, int>> levels;
  for (std::size_t index = 0; index < lenders.size(); index += 1 + lenders.size() / most_lenders) {
    levels.emplace_back(component.squared_distance(lenders[index]),
                        lenders[index].multinomial_levels[multinomial]);
  }
  const auto count = static_cast<int>(std::min(levels.size(), nearest_lenders));
  std::partial_sort(levels.begin(), levels.begin() + count, levels.end());
  for (int index = 0; index < count; ++index) {
    component.sum(shape.multinomials() + levels[index].second) +=
        amount / static_cast<float>(count);
  }
}

}  // namespace

void borrow_multinomials(const Mixture& mixture, const MixtureEncoding& encoding,
                         const Rows& filled, Entry* statistics) {
  const MixtureShape& shape = mixture.shape;
  if (shape.features == 0) return;
  int multinomial = 0;
  for (const EncodedColumn& column : encoding.columns) {
    if (!column.is_multinomial()) continue;
    std::vector<Row> lenders;
    for (int row = 0; row < filled.count(); ++row) {
      if (filled[row].multinomial_levels[multinomial] >= 0) lenders.push_back(filled[row]);
    }
    const float share = static_cast<float>(lenders.size()) / static_cast<float>(filled.count());
    for (int index = 0; index < shape.blocks() * block_lanes; ++index) {
      const int block = index / block_lanes;
      const Component component{mixture.block(block),
                                statistics + block * shape.statistic_entries(),
                                index % block_lanes};
      // Positive where a component has seen under an eighth of its due, by more than chance.
      float amount = share * component.sum(shape.count()) / 2 - 2;
      for (int level = 0; level < column.levels; ++level) {
        amount -= 4 * component.sum(shape.multinomials() + column.first_multinomial_level + level);
      }
      if (amount > 0) borrow(component, shape, lenders, multinomial, amount);
    }
    ++multinomial;
  }
}

}  // namespace infill
