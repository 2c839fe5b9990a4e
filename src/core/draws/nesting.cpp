#include "core/draws/nesting.h"

#include <algorithm>

#include "core/stats/collinear.h"

namespace infill {

std::vector<Nesting> find_nestings(int column, const std::vector<int>& predictors,
                                   const ScaledChain& state) {
  const Table& data = state.chain().data();
  const std::vector<int>& rows = state.chain().rows(column).fit;
  std::vector<Nesting> nestings;
  for (const int other : predictors) {
    if (!data.columns[column].categorical() || !data.columns[other].categorical()) continue;
    if (decides(data, rows, other, column)) {
      nestings.push_back({other, column, {}});
    } else if (decides(data, rows, column, other)) {
      nestings.push_back({column, other, {}});
    }
  }
  return nestings;
}

void learn_parents(Nesting& nesting, const Table& data) {
  constexpr int several = -2;
  nesting.parents.assign(data.columns[nesting.fine].levels, -1);
  for (int row = 0; row < data.rows; ++row) {
    const double fine = data.at(row, nesting.fine);
    const double coarse = data.at(row, nesting.coarse);
    if (is_missing(fine + coarse)) continue;
    int& parent = nesting.parents[static_cast<int>(fine)];
    parent = parent == -1 || parent == coarse ? static_cast<int>(coarse) : several;
  }
  std::replace(nesting.parents.begin(), nesting.parents.end(), several, -1);
}

}  // namespace infill
