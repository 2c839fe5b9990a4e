#include "core/draws/conditional.h"

#include <algorithm>
#include <utility>

#include "core/base/indices.h"
#include "core/draws/noise.h"

namespace infill {
namespace {

// The values that compete under the likelihood of a response, beside the cell's current one.
constexpr int candidate_count = 4;
// Rows are drawn in blocks, which hold about this many candidates or probabilities.
constexpr std::ptrdiff_t values_per_block = 1 << 21;
// Beside neighbours the pool serves few rows, so a sample of the donors will do.
constexpr int fallback_donors = 500;
constexpr int kept_donors = 750;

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

// Draws the parameters given the chain's table, starting from those that `parameters` holds.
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
    const Uncertainty own = uncertainty_of(false, state);
    const std::vector<int>& rows = state.chain().rows(conditional.response->column).fit;
    fit_formula(*conditional.response, state, weigh_rows(rows, state, own), own,
                parameters.response, random);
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

void redraw_cells(const Conditional& conditional, const ColumnModel& parameters, ScaledChain& state,
                  Random& random) {
  const int column = conditional.formula.column;
  const std::vector<int>& rows = state.chain().rows(column).fill;
  const int levels = state.table().columns[column].levels;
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
  state.fill(column, std::move(values));
}

void fit_column(const Conditional& conditional, ColumnModel& parameters, const ScaledChain& state,
                Random& random) {
  draw_parameters(conditional, state, parameters, random);
  parameters.donors = thin_pool(std::move(parameters.donors), kept_donors);
}

std::vector<int> visit_order(const ScaledChain& state) {
  const auto gaps = [&](int column) { return state.chain().rows(column).fill.size(); };
  std::vector<int> order =
      those_of(first_numbers(state.table().width()), [&](int column) { return gaps(column) > 0; });
  sort_by(order, gaps);
  return order;
}

void add_visits(const std::vector<Conditional>& conditionals, const std::vector<int>& extra_passes,
                std::vector<ColumnModel>& parameters, ScaledChain& state) {
  const std::vector<int> order = visit_order(state);
  const auto cells = [&](Chain&, int column, Random& random) {
    redraw_cells(conditionals[column], parameters[column], state, random);
  };
  // As fit_column(), but the gaps are drawn before the donors are thinned.
  const auto whole = [&](Chain&, int column, Random& random) {
    ColumnModel& own = parameters[column];
    draw_parameters(conditionals[column], state, own, random);
    redraw_cells(conditionals[column], own, state, random);
    own.donors = thin_pool(std::move(own.donors), kept_donors);
  };
  for (int pass = *std::max_element(extra_passes.begin(), extra_passes.end()); pass > 0; --pass) {
    for (const int column : order) {
      if (extra_passes[column] >= pass) state.chain().add_visit(column, cells);
    }
  }
  for (const int column : order) state.chain().add_visit(column, whole);
}

}  // namespace infill
