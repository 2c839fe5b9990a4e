#include "core/draws/conditional.h"

#include <algorithm>
#include <utility>

#include "core/base/indices.h"
#include "core/draws/noise.h"
#include "core/draws/response.h"

namespace infill {
namespace {

// The values that compete under the likelihood of a response, beside the cell's current one.
constexpr int candidate_count = 4;
// Rows are drawn in blocks, which hold about this many candidates or probabilities.
constexpr std::ptrdiff_t values_per_block = 1 << 21;
// Beside neighbours the pool serves few rows, so a sample of the donors will do.
constexpr int fallback_donors = 500;

std::vector<double> draw_given_response(const Conditional& conditional,
                                        const ColumnModel& parameters, const ScaledChain& state,
                                        const std::vector<int>& rows, Random& random) {
  return choose_candidates(
      *conditional.response, parameters.response, conditional.formula.column, state, rows,
      propose_values(conditional, parameters, state, rows, candidate_count, random), true, random);
}

// Until its chain is resampled, as the pilot never is, a regression stays at its mode.
Uncertainty uncertainty_of(bool normal_noise, const ScaledChain& state) {
  if (!state.is_resampled()) return Uncertainty::none;
  return normal_noise ? Uncertainty::normal : Uncertainty::bootstrap;
}

void draw_response(const Formula& response, const ScaledChain& state, Regression& model,
                   Random& random) {
  const Uncertainty uncertainty = uncertainty_of(false, state);
  fit_formula(response, state,
              weigh_rows(state.chain().rows(response.column).fit, state, uncertainty), uncertainty,
              model, random);
}

}  // namespace

void Conditional::mark(Transforms& transforms) const {
  transforms.bins = transforms.bins || noise.source == DonorSource::leaf;
  transforms.scales[formula.column] |= 1U << formula.scale;
  formula.basis.mark(transforms);
  for (const Atom& atom : strata) transforms.scales[atom.column] |= 1U << atom.scale;
  if (!response) return;
  transforms.scales[response->column] |= 1U << response->scale;
  response->basis.mark(transforms);
}

void draw_parameters(const Conditional& conditional, const ScaledChain& state,
                     ColumnModel& parameters, Random& random) {
  const Formula& formula = conditional.formula;
  const bool normal =
      conditional.noise.source == DonorSource::none && formula.family == Family::linear;
  const Uncertainty uncertainty = uncertainty_of(normal, state);
  // Gaps may depend on the response, so without it the observed cells are a biased sample.
  const WeightedRows sample =
      weigh_rows(conditional.response ? first_numbers(state.table().rows)
                                      : state.chain().rows(formula.column).fit,
                 state, uncertainty);
  if (conditional.has_regression()) {
    fit_formula(formula, state, sample, uncertainty, parameters.regression, random);
  }
  if (conditional.response) {
    draw_response(*conditional.response, state, parameters.response, random);
  }
  parameters.nestings = conditional.nestings;
  for (Nesting& nesting : parameters.nestings) learn_parents(nesting, state.chain().data());
  if (!conditional.has_pool()) return;
  const auto count = static_cast<int>(sample.rows.size());
  const std::vector<int> donors =
      resample_rows(conditional.noise.has_neighbours() ? std::min(count, fallback_donors) : count,
                    sample, random);
  parameters.tree = random.below(static_cast<int>(conditional.forest.trees.size()));
  parameters.donors = gather_donors(conditional, parameters.tree, state, donors,
                                    predict_means(conditional, parameters, state, donors));
}

std::vector<double> draw_values(const Conditional& conditional, const ColumnModel& parameters,
                                const ScaledChain& state, const std::vector<int>& rows,
                                Random& random) {
  const int levels = state.table().columns[conditional.formula.column].levels;
  const std::ptrdiff_t rows_per_draw = values_per_block / std::max(levels, candidate_count);
  std::vector<double> values;
  values.reserve(rows.size());
  for (auto first = rows.begin(); first != rows.end();) {
    const auto last = first + std::min(rows_per_draw, rows.end() - first);
    const std::vector<int> block(std::exchange(first, last), last);
    const std::vector<double> drawn =
        conditional.response ? draw_given_response(conditional, parameters, state, block, random)
                             : propose_values(conditional, parameters, state, block, 1, random);
    values.insert(values.end(), drawn.begin(), drawn.end());
  }
  return values;
}

}  // namespace infill
