#include "core/stats/term.h"

#include <algorithm>
#include <cmath>

namespace infill {

Term standardised_term(const Table& table, int column, const std::vector<int>& rows) {
  Term term{column, table.columns[column].levels};
  if (term.levels > 0) return term;
  const double* values = table.columns[column].values;
  double count = 0;
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for (const int row : rows) {
    if (is_missing(values[row])) continue;
    ++count;
    lowest = std::min(lowest, values[row]);
    highest = std::max(highest, values[row]);
  }
  if (count > 0) term.centre = lowest;
  if (!(lowest < highest)) return term;
  // Sums are taken in units of the range, so that squares neither overflow nor vanish.
  const double shrink = 0.5 / std::max(highest / 2 - lowest / 2, 1e-300);
  double total = 0;
  double squares = 0;
  for (const int row : rows) {
    if (is_missing(values[row])) continue;
    const double share = values[row] * shrink - lowest * shrink;
    total += share;
    squares += share * share;
  }
  const double mean = total / count;
  term.centre = (lowest * shrink + mean) / shrink;
  term.factor = shrink / std::sqrt(std::max(squares / count - mean * mean, 0.25 / count));
  return term;
}

}  // namespace infill
