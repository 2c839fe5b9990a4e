#include "core/draws/conditional.h"

#include <algorithm>
#include <utility>

#include "core/base/indices.h"
#include "core/draws/noise.h"
#include "core/draws/response.h"
#include "core/draws/tune.h"

namespace infill {
namespace {

// The values that compete under the likelihood of a response, the cell's current one among them.
constexpr int candidate_count = 8;
// Rows are drawn this many at a time, which bounds the memory of their probabilities.
constexpr std::ptrdiff_t rows_per_draw = 8192;
// Beside neighbours the pool serves few rows, so a sample of the donors will do.
constexpr int fallback_donors = 500;

std::vector<double> draw_given_response(const Conditional& conditional,
                                        const Parameters& parameters, const ScaledChain& state,
                                        const std::vector<int>& rows, Random& random) {
  const int column = conditional.formula.column;
  std::vector<double> candidates =
      propose_values(conditional, parameters, state, rows, candidate_count, random);
  ResponseLikelihood likelihood(*conditional.response, parameters.response, column, state, rows);
  std::vector<double> values(rows.size());
  for (int index = 0; index < static_cast<int>(rows.size()); ++index) {
    // With the current value among them, the step is exact however few the candidates are.
    double* own = &candidates[index * candidate_count];
    own[0] = state.table().at(rows[index], column);
    const std::vector<double>& weights = likelihood.weigh(index, own, candidate_count);
    values[index] = own[random.category(weights.data(), candidate_count)];
  }
  return values;
}

void draw_response(const Formula& response, const ScaledChain& state, Regression& model,
                   Random& random) {
  const std::vector<int>& rows = state.chain().rows(response.column).fit;
  fit_formula(response, state, weigh_rows(rows, state, Uncertainty::bootstrap, random),
              Uncertainty::bootstrap, model, random);
}

}  // namespace

void Conditional::mark(Views& views) const {
  views.bins = views.bins || noise.source == DonorSource::leaf;
  views.scales[formula.column] |= 1U << formula.scale;
  formula.basis.mark(views);
  if (!response) return;
  views.scales[response->column] |= 1U << response->scale;
  response->basis.mark(views);
}

void draw_parameters(const Conditional& conditional, const ScaledChain& state,
                     Parameters& parameters, Random& random) {
  const Formula& formula = conditional.formula;
  const bool normal =
      conditional.noise.source == DonorSource::none && formula.family == Family::linear;
  const Uncertainty uncertainty = normal ? Uncertainty::normal : Uncertainty::bootstrap;
  // Gaps may depend on the response, so without it the observed cells are a biased sample.
  WeightedRows sample = weigh_rows(conditional.response ? first_numbers(state.table().rows)
                                                        : state.chain().rows(formula.column).fit,
                                   state, uncertainty, random);
  parameters.weights = sample.rule;
  if (conditional.has_regression()) {
    fit_formula(formula, state, sample, uncertainty, parameters.regression, random);
  }
  if (conditional.response) draw_response(*conditional.response, state, parameters.response, random);
  parameters.nestings = conditional.nestings;
  for (Nesting& nesting : parameters.nestings) learn_parents(nesting, state.chain().data());
  if (!conditional.has_pool()) return;
  if (conditional.noise.has_neighbours()) sample = at_most(fallback_donors, sample, random);
  parameters.tree = random.below(static_cast<int>(conditional.forest.trees.size()));
  parameters.donors = gather_donors(conditional, parameters.tree, state, sample,
                                    predict_means(conditional, parameters, state, sample.rows));
}

std::vector<double> draw_values(const Conditional& conditional, const Parameters& parameters,
                                const ScaledChain& state, const std::vector<int>& rows,
                                Random& random) {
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
