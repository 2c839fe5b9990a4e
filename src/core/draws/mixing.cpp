#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/indices.h"
#include "core/draws/choose.h"

namespace infill {
namespace {

// The correlation with its start that a chain may keep.
constexpr double memory = 0.15;
// Three sweeps also give R-hat something to go on.
constexpr int fewest_sweeps = 3;
constexpr int most_sweeps = 30;
constexpr int most_extra_passes = 4;
constexpr int measured_sweeps = 3;
constexpr std::size_t strong_predictors = 3;

double steps_to_forget(double autocorrelation) {
  return std::log(memory) / std::log(std::clamp(autocorrelation, 0.01, 0.99));
}

// The share of `rows` in which a predictor is filled.
double filled_share(const std::vector<int>& rows, int predictor, const ScaledChain& state) {
  const auto filled = std::count_if(rows.begin(), rows.end(), [&](int row) {
    return is_missing(state.chain().data().at(row, predictor));
  });
  return static_cast<double>(filled) / static_cast<double>(rows.size());
}

// Where a column's gaps mostly lack its strong predictors too, as in a skipped block of items, what
// they have in common moves slowly, though each cell's own noise hides that.
bool lacks_in_block(int column, const std::vector<int>& predictors, const ScaledChain& state) {
  constexpr double most_rows = 0.6;
  const std::size_t strong = std::min(predictors.size(), strong_predictors);
  const std::vector<int>& gaps = state.chain().rows(column).fill;
  return std::count_if(predictors.begin(), predictors.begin() + static_cast<std::ptrdiff_t>(strong),
                       [&](int other) { return filled_share(gaps, other, state) > most_rows; }) > 1;
}

std::vector<float> scaled_fills(const Formula& formula, const ScaledChain& state) {
  return pick(state.values(formula.column, formula.scale), state.chain().rows(formula.column).fill);
}

double distance(const std::vector<float>& first, const std::vector<float>& second,
                bool categorical) {
  double total = 0;
  for (std::size_t cell = 0; cell < first.size(); ++cell) {
    const double apart = std::abs(first[cell] - second[cell]);
    total += categorical ? std::min(apart, 1.0) : apart;
  }
  return categorical ? total : total * total;
}

}  // namespace

// Two columns hand their relation to each other through their fills. The share that comes back
// after a sweep is the product of the shares that each learns from the other's fills.
int sweeps_needed(const std::vector<Conditional>& conditionals,
                  const std::vector<std::vector<int>>& predictors, const ScaledChain& state) {
  double slowest = 0;
  for (int column = 0; column < state.table().width(); ++column) {
    for (std::size_t rank = 0; rank < std::min(predictors[column].size(), strong_predictors);
         ++rank) {
      const int other = predictors[column][rank];
      slowest =
          std::max(slowest, std::sqrt(filled_share(state.chain().rows(column).fit, other, state) *
                                      filled_share(state.chain().rows(other).fit, column, state)));
    }
    // A proposal is fitted to its own fills too, and so is its response.
    if (!conditionals[column].response) continue;
    const double gaps = static_cast<double>(state.chain().rows(column).fill.size());
    slowest = std::max(slowest, std::sqrt(gaps / state.table().rows));
  }
  return std::clamp(static_cast<int>(std::ceil(steps_to_forget(slowest))), fewest_sweeps,
                    most_sweeps);
}

// Cells with autocorrelation r move 1 + r times as far in two sweeps as in one, by squared
// distance.
std::vector<int> extra_passes_needed(const std::vector<Conditional>& conditionals,
                                     const std::vector<std::vector<int>>& predictors, int sweeps,
                                     ScaledChain& state) {
  std::vector<std::array<std::vector<float>, measured_sweeps>> fills(conditionals.size());
  for (int sweep = 0; sweep < measured_sweeps; ++sweep) {
    state.chain().sweep(state.context());
    for (std::size_t column = 0; column < conditionals.size(); ++column) {
      fills[column][sweep] = scaled_fills(conditionals[column].formula, state);
    }
  }
  std::vector<int> passes(conditionals.size());
  for (std::size_t column = 0; column < conditionals.size(); ++column) {
    const auto& [first, second, third] = fills[column];
    const bool categorical = state.table().columns[column].categorical();
    const double step =
        (distance(first, second, categorical) + distance(second, third, categorical)) / 2;
    if (!(step > 0)) continue;
    const double needed = steps_to_forget(distance(first, third, categorical) / step - 1);
    passes[column] =
        std::clamp(static_cast<int>(std::ceil((needed - 1) / sweeps)) - 1, 0, most_extra_passes);
    if (lacks_in_block(static_cast<int>(column), predictors[column], state))
      passes[column] = most_extra_passes;
  }
  return passes;
}

}  // namespace infill
