#include "core/stats/screen.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "core/linalg/cholesky.h"
#include "core/stats/term.h"

namespace infill {
namespace {

// How far a chi-square statistic lies above what chance gives, in its own deviations.
double excess(double statistic, double degrees) {
  return degrees > 0 ? (statistic - degrees) / std::sqrt(2 * degrees) : -HUGE_VAL;
}

double degrees_of(const std::vector<double>& counts) {
  return static_cast<double>(counts.size() - std::count(counts.begin(), counts.end(), 0.0)) - 1;
}

}  // namespace

Screen::Screen(const Table& table, const std::vector<int>& rows) {
  for (int column = 0; column < table.width(); ++column) {
    const Term term = standardised_term(table, column, rows);
    std::vector<double> values;
    values.reserve(rows.size());
    std::vector<double> counts(term.width());
    for (const int row : rows) {
      const double value = (table.at(row, column) - term.centre) * term.factor;
      values.push_back(is_missing(value) && term.levels == 0 ? 0 : value);
      if (!is_missing(value)) ++counts[term.levels == 0 ? 0 : static_cast<int>(value)];
    }
    levels_.push_back(term.levels);
    values_.push_back(std::move(values));
    counts_.push_back(std::move(counts));
  }
}

std::vector<int> Screen::rank(int column, std::vector<int> candidates) const {
  std::vector<std::pair<double, int>> ranked;
  ranked.reserve(candidates.size());
  for (const int other : candidates) ranked.emplace_back(-evidence(column, other), other);
  std::sort(ranked.begin(), ranked.end());
  for (std::size_t index = 0; index < ranked.size(); ++index) {
    candidates[index] = ranked[index].second;
  }
  return candidates;
}

double Screen::evidence(int first, int second) const {
  if (levels_[first] > 0 && levels_[second] > 0) return level_by_level(first, second);
  if (levels_[first] > 0) return numeric_by_level(second, first);
  if (levels_[second] > 0) return numeric_by_level(first, second);
  const auto rows = static_cast<int>(values_[first].size());
  const double product = inner_product(values_[first].data(), values_[second].data(), rows);
  const double shared_rows = std::max(counts_[first][0] * counts_[second][0] / rows, 1.0);
  return excess(product * product / shared_rows, 1);
}

double Screen::numeric_by_level(int numeric, int factor) const {
  std::vector<double> sums(levels_[factor]);
  const std::size_t rows = values_[factor].size();
  for (std::size_t row = 0; row < rows; ++row) {
    const double level = values_[factor][row];
    if (!is_missing(level)) sums[static_cast<int>(level)] += values_[numeric][row];
  }
  const double observed = std::max(counts_[numeric][0], 1.0) / static_cast<double>(rows);
  double statistic = 0;
  for (int level = 0; level < levels_[factor]; ++level) {
    statistic += sums[level] * sums[level] / (std::max(counts_[factor][level], 1.0) * observed);
  }
  return excess(statistic, degrees_of(counts_[factor]));
}

// Pearson's statistic, from the cells of the cross table that are not empty.
double Screen::level_by_level(int first, int second) const {
  std::vector<std::int64_t> cells;
  std::vector<double> left(levels_[first]);
  std::vector<double> right(levels_[second]);
  for (std::size_t row = 0; row < values_[first].size(); ++row) {
    if (is_missing(values_[first][row] + values_[second][row])) continue;
    const auto line = static_cast<std::int64_t>(values_[first][row]);
    const auto level = static_cast<std::int64_t>(values_[second][row]);
    cells.push_back(line * levels_[second] + level);
    ++left[line];
    ++right[level];
  }
  std::sort(cells.begin(), cells.end());
  double ratios = 0;
  for (auto run = cells.begin(); run != cells.end();) {
    const auto end = std::upper_bound(run, cells.end(), *run);
    const auto count = static_cast<double>(end - run);
    ratios += count * count / (left[*run / levels_[second]] * right[*run % levels_[second]]);
    run = end;
  }
  const double statistic = static_cast<double>(cells.size()) * (ratios - 1);
  return excess(statistic, cells.empty() ? 0 : degrees_of(left) * degrees_of(right));
}

}  // namespace infill
