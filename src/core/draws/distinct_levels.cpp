#include <algorithm>
#include <cmath>

#include "core/base/indices.h"
#include "core/draws/choose.h"

namespace infill {
namespace {

// The prior of a smaller factor is wide in any case.
constexpr int fewest_levels = 9;
constexpr std::size_t most_distinct = 8;
// On the standardised scale of a number or that of log odds, it shrinks next to nothing.
constexpr double wide_variance = 10;
// The variance of the effect that one row shows on the log odds, near enough.
constexpr double row_odds_variance = 5;
constexpr double median_chi_square = 0.455;
// A median is rough, so only a spread well above the noise counts.
constexpr double noise_slack = 1.5;

struct LevelEffect {
  int level;
  double effect;
  double variance;  // of its estimate
};

template <typename Figure>
double median_over(const std::vector<LevelEffect>& levels, const Figure& figure) {
  std::vector<double> values(levels.size());
  std::transform(levels.begin(), levels.end(), values.begin(), figure);
  return median_of(std::move(values));
}

// Those that lie further from the median than their noise and the spread of the others explain.
std::vector<int> outlying_levels(std::vector<LevelEffect> levels) {
  const double centre = median_over(levels, [](const LevelEffect& own) { return own.effect; });
  const auto square = [&](const LevelEffect& own) { return std::pow(own.effect - centre, 2); };
  const double spread =
      std::max(0.0, median_over(levels, [&](const LevelEffect& own) {
                 return square(own) / median_chi_square - noise_slack * own.variance;
               }));
  const auto statistic = [&](const LevelEffect& own) {
    return square(own) / (own.variance + spread);
  };
  sort_by(levels, [&](const LevelEffect& own) { return -statistic(own); });
  const double bar = 2 * std::log(static_cast<double>(levels.size()));
  std::vector<int> found;
  for (const LevelEffect& own : levels) {
    if (statistic(own) > bar && found.size() < most_distinct) found.push_back(own.level);
  }
  return found;
}

std::vector<LevelEffect> level_effects(const Regression& model, int term, const ScaledChain& state,
                                       const std::vector<int>& rows) {
  const Term& factor = model.layout.terms[term];
  const std::vector<int> counts = state.table().columns[factor.column].level_counts(rows);
  const double noise =
      model.family == Family::linear ? model.deviation * model.deviation : row_odds_variance;
  std::vector<LevelEffect> levels;
  for (int level = 0; level < factor.levels; ++level) {
    if (counts[level] < 2) continue;
    levels.push_back({level, model.coefficients[model.layout.offsets[term] + level],
                      std::max(noise, 1e-12) / counts[level]});
  }
  return levels;
}

}  // namespace

void free_distinct_levels(Formula& formula, const ScaledChain& state,
                          const std::vector<int>& rows) {
  const std::vector<int>& factors = formula.basis.factors;
  const auto is_large = [&](int column) {
    return state.table().columns[column].levels >= fewest_levels;
  };
  if (formula.family == Family::multinomial ||
      std::none_of(factors.begin(), factors.end(), is_large)) {
    return;
  }
  Formula loose = formula;
  const Layout layout = loose.basis.layout(state.table());
  loose.prior_variances.assign(layout.term_count(), wide_variance);
  loose.degrees = std::min<double>(layout.width, static_cast<double>(rows.size()) / 2);
  Regression model;
  fit_mode(loose, state, rows, model);
  if (formula.family == Family::ordinal && model.class_count() < 2) return;
  for (int term = layout.dense - 1; term < layout.term_count(); ++term) {
    const std::vector<LevelEffect> levels = level_effects(model, term, state, rows);
    if (levels.size() < fewest_levels) continue;
    for (const int level : outlying_levels(levels)) {
      const Atom atom = indicator(layout.terms[term].column, 0, static_cast<float>(level));
      formula.basis.features.push_back({standardise(atom, state, rows)});
    }
  }
}

}  // namespace infill
