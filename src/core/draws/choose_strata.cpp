#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/draws/choose.h"
#include "core/draws/donor_pool.h"

namespace infill {
namespace {

constexpr std::size_t most_numbers = 12;
// Scales are standardised, so these are about the quartiles.
constexpr std::array<float, 3> thresholds{-0.7F, 0, 0.7F};
constexpr double fewest_donors = 30;
constexpr double least_ratio = 1.3;

// Absolute residuals, of which none may count for more than a few.
std::vector<double> residual_sizes(const Formula& formula, const Regression& model,
                                   const ScaledChain& state, const std::vector<int>& rows) {
  constexpr double most_deviations = 3;
  std::vector<double> sizes = predict_residuals(formula, model, state, rows);
  for (double& size : sizes) size = std::min(std::abs(size), most_deviations * model.deviation);
  return sizes;
}

std::vector<Atom> candidate_atoms(const Basis& basis, const ScaledChain& state) {
  std::vector<int> factors = basis.factors;
  std::vector<Atom> atoms;
  for (const Feature& feature : basis.features) {
    const int column = feature.first.column;
    if (!feature.is_line()) continue;
    if (state.table().columns[column].levels == 2) factors.push_back(column);
    if (!feature.is_plain() || atoms.size() >= most_numbers * thresholds.size()) continue;
    for (const float threshold : thresholds) {
      Atom& above = atoms.emplace_back(feature.first);
      above.centre = threshold;
    }
  }
  for (const Feature& level : level_indicators(factors, state)) atoms.push_back(level.first);
  return atoms;
}

// The sum of squares of the sizes between the sides of one more atom, within strata. It is 0 if the
// sides are too alike or leave too few donors.
double split_gain(const Atom& atom, const std::vector<int>& strata,
                  const std::vector<double>& sizes, const ScaledChain& state,
                  const std::vector<int>& rows) {
  std::array<double, 1U << most_strata_atoms> counts{};
  std::array<double, 1U << most_strata_atoms> totals{};
  const float* values = state.values(atom.column, atom.scale);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const int cell = 2 * strata[index] + static_cast<int>(atom(values[rows[index]]) > 0);
    ++counts[cell];
    totals[cell] += sizes[index];
  }
  double squares = 0;
  double ratio = 1;
  for (std::size_t low = 0; low < counts.size(); low += 2) {
    const std::size_t high = low + 1;
    if (counts[low] == 0 || counts[high] == 0) continue;
    if (std::min(counts[low], counts[high]) < fewest_donors) return 0;
    const double first = totals[low] / counts[low];
    const double second = totals[high] / counts[high];
    squares += (first - second) * (first - second) / (1 / counts[low] + 1 / counts[high]);
    ratio = std::max({ratio, first / second, second / first});
  }
  return ratio > least_ratio ? squares : 0;
}

}  // namespace

std::vector<Atom> choose_strata(const Formula& formula, const Regression& model,
                                const ScaledChain& state) {
  const std::vector<int>& rows = state.chain().rows(formula.column).fit;
  const std::vector<double> sizes = residual_sizes(formula, model, state, rows);
  const auto count = static_cast<double>(rows.size());
  const double mean = std::accumulate(sizes.begin(), sizes.end(), 0.0) / count;
  const double variance =
      std::inner_product(sizes.begin(), sizes.end(), sizes.begin(), 0.0) / count - mean * mean;
  const std::vector<Atom> candidates = candidate_atoms(formula.basis, state);
  const double bar = 2 * std::log(1 + static_cast<double>(candidates.size())) + 6;
  std::vector<Atom> chosen;
  while (chosen.size() < most_strata_atoms) {
    const std::vector<int> strata = find_strata(chosen, state, rows);
    const Atom* best = nullptr;
    double most = bar * variance;
    for (const Atom& atom : candidates) {
      const double gain = split_gain(atom, strata, sizes, state, rows);
      if (gain > most) best = &atom;
      most = std::max(most, gain);
    }
    if (best == nullptr) break;
    chosen.push_back(*best);
  }
  return chosen;
}

}  // namespace infill
