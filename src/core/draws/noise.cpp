#include "core/draws/noise.h"

#include <algorithm>
#include <array>

#include "core/draws/number_sampler.h"

namespace infill {
namespace {

// A row with fewer neighbours that hold the column turns to the pool.
constexpr int fewest_neighbours = 4;
// Each neighbour has this share of the chance of the one before it.
constexpr float neighbour_decay = 0.8F;
// Keeps the chance of an equal row finite, as a share of the distance to the last neighbour.
constexpr float least_distance = 0.02F;

std::vector<int> donor_keys(const Conditional& conditional, int tree, const ScaledChain& state,
                            const std::vector<int>& rows, const std::vector<double>& means) {
  if (conditional.noise.source == DonorSource::leaf) {
    return find_leaves(conditional, tree, state, rows, means);
  }
  std::vector<int> keys = find_strata(conditional.strata, state, rows);
  for (std::size_t index = 0; index < means.size(); ++index) {
    keys[index] = keys[index] * max_bins + conditional.mean_bins(means[index]);
  }
  return keys;
}

// They are inflated, since a fit takes a share of the noise with it, and a fit to a bootstrap
// sample takes it twice. A category has no `means`, and zeros for residuals.
std::vector<float> donor_residuals(const Formula& formula, const ScaledChain& state,
                                   const std::vector<int>& rows, const std::vector<double>& means) {
  const auto observed = static_cast<double>(state.chain().rows(formula.column).fit.size());
  const double inflation = 1 / (1 - std::min(formula.degrees / observed, 0.5));
  const float* scaled = state.values(formula.column, formula.scale);
  std::vector<float> residuals(rows.size());
  for (std::size_t index = 0; index < means.size(); ++index) {
    residuals[index] = static_cast<float>((scaled[rows[index]] - means[index]) * inflation);
  }
  return residuals;
}

// The row of a donor for each draw, or -1 where there are too few neighbours. Empty if the noise
// has none.
std::vector<int> pick_neighbours(const Conditional& conditional, const ColumnModel& parameters,
                                 const ScaledChain& state, const std::vector<int>& rows,
                                 int repeats, Random& random) {
  if (!conditional.noise.has_neighbours() || parameters.neighbours == nullptr) return {};
  std::vector<int> donors(rows.size() * repeats, -1);
  const bool sharp = conditional.noise.source == DonorSource::closest_neighbour;
  const double* observed = state.chain().data().columns[conditional.formula.column].values;
  std::array<float, neighbour_count> chances{};
  std::array<int, neighbour_count> holders{};
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const Neighbour* near = &(*parameters.neighbours)[std::size_t{neighbour_count} * rows[index]];
    if (near[neighbour_count - 1].row < 0) continue;
    const float floor = least_distance * near[neighbour_count - 1].distance + 1e-12F;
    int count = 0;
    for (int rank = 0; rank < neighbour_count; ++rank) {
      holders[count] = rank;
      count += static_cast<int>(!is_missing(observed[near[rank].row]));
    }
    if (count < fewest_neighbours) continue;
    float decay = 1;
    for (int place = 0; place < count; ++place, decay *= neighbour_decay) {
      const Neighbour& own = near[holders[place]];
      chances[place] = decay * state.weight(own.row) / (sharp ? own.distance + floor : 1);
    }
    for (int repeat = 0; repeat < repeats; ++repeat) {
      donors[repeat * rows.size() + index] =
          near[holders[random.category(chances.data(), count)]].row;
    }
  }
  return donors;
}

// `neighbours` has an entry for each draw, or none at all.
std::vector<double> propose_numbers(const Conditional& conditional, const ColumnModel& parameters,
                                    const ScaledChain& state, const std::vector<int>& rows,
                                    int repeats, const std::vector<int>& neighbours,
                                    Random& random) {
  const Formula& formula = conditional.formula;
  const std::vector<double> means = predict_means(conditional, parameters, state, rows);
  const std::vector<int> keys = donor_keys(conditional, parameters.tree, state, rows, means);
  std::vector<int> donors;
  std::remove_copy(neighbours.begin(), neighbours.end(), std::back_inserter(donors), -1);
  const std::vector<float> residuals = donor_residuals(
      formula, state, donors, predict_means(conditional, parameters, state, donors));
  const float* residual = residuals.data();
  const NumberSampler sampler(conditional, parameters, state);
  std::vector<double> values(rows.size() * repeats);
  for (std::size_t draw = 0; draw < values.size();) {
    for (std::size_t index = 0; index < rows.size(); ++index, ++draw) {
      values[draw] = donors.empty() || neighbours[draw] < 0
                         ? sampler.draw(means[index], keys[index], random)
                         : sampler.receive(state.table().at(neighbours[draw], formula.column),
                                           means[index], *residual++);
    }
  }
  return values;
}

// The level of a donor for each draw, or -1 where there is none.
std::vector<int> donated_levels(const Conditional& conditional, const ColumnModel& parameters,
                                const ScaledChain& state, const std::vector<int>& rows, int repeats,
                                const std::vector<int>& neighbours, Random& random) {
  std::vector<int> levels(rows.size() * repeats, -1);
  for (std::size_t draw = 0; draw < neighbours.size(); ++draw) {
    if (neighbours[draw] < 0) continue;
    levels[draw] = static_cast<int>(state.table().at(neighbours[draw], conditional.formula.column));
  }
  if (conditional.noise.source != DonorSource::leaf) return levels;
  const DonorPool& pool = parameters.donors;
  const std::vector<int> keys = donor_keys(conditional, parameters.tree, state, rows, {});
  for (std::size_t draw = 0; draw < levels.size(); ++draw) {
    levels[draw] =
        static_cast<int>(pool.values[pool.pick(keys[draw % rows.size()], leaf_window, random)]);
  }
  return levels;
}

bool is_allowed(const std::vector<Nesting>& nestings, const Table& table, int row, int column,
                int level) {
  return std::all_of(nestings.begin(), nestings.end(), [&](const Nesting& nesting) {
    return nesting.allows(table, row, column, level);
  });
}

// Each draw is its gift or comes from the regression, among the levels that its row allows.
std::vector<double> propose_levels(const Conditional& conditional, const ColumnModel& parameters,
                                   const ScaledChain& state, const std::vector<int>& rows,
                                   const std::vector<int>& gifts, Random& random) {
  const int column = conditional.formula.column;
  const bool by_row = conditional.has_regression();
  const std::vector<int>& classes =
      by_row ? parameters.regression.classes : state.profile(column).levels;
  const std::vector<double> all_chances =
      by_row ? predict_probabilities(conditional.formula, parameters.regression, state, rows)
             : state.profile(column).counts;
  const auto count = static_cast<int>(classes.size());
  const auto draw_level = [&](std::size_t index, int gift) {
    const auto allows = [&](int level) {
      return is_allowed(parameters.nestings, state.table(), rows[index], column, level);
    };
    const double* chances = &all_chances[by_row ? index * count : 0];
    const int level = gift >= 0 && random.uniform() < conditional.noise.donor_share
                          ? gift
                          : classes[random.category(chances, count)];
    if (allows(level)) return level;
    std::vector<double> allowed(count);
    for (int place = 0; place < count; ++place) {
      allowed[place] = allows(classes[place]) ? chances[place] + 1e-30 : 0;
    }
    const bool any = *std::max_element(allowed.begin(), allowed.end()) > 0;
    return any ? classes[random.category(allowed.data(), count)] : level;
  };
  std::vector<double> values(gifts.size());
  for (std::size_t draw = 0; draw < values.size(); ++draw) {
    values[draw] = draw_level(draw % rows.size(), gifts[draw]);
  }
  return values;
}

}  // namespace

std::vector<double> predict_means(const Conditional& conditional, const ColumnModel& parameters,
                                  const ScaledChain& state, const std::vector<int>& rows) {
  if (conditional.formula.family != Family::linear || rows.empty()) return {};
  return predict_scores(conditional.formula, parameters.regression, state, rows);
}

int count_keys(const Conditional& conditional, int tree) {
  if (conditional.noise.source != DonorSource::leaf) return max_bins << conditional.strata.size();
  return static_cast<int>(conditional.forest.trees[tree].nodes.size() / 2 + 1);
}

DonorPool gather_donors(const Conditional& conditional, int tree, const ScaledChain& state,
                        const std::vector<int>& rows, const std::vector<double>& means) {
  const Formula& formula = conditional.formula;
  return make_pool(count_keys(conditional, tree), donor_keys(conditional, tree, state, rows, means),
                   state.table().cells(formula.column, rows),
                   donor_residuals(formula, state, rows, means));
}

std::vector<double> propose_values(const Conditional& conditional, const ColumnModel& parameters,
                                   const ScaledChain& state, const std::vector<int>& rows,
                                   int repeats, Random& random) {
  const std::vector<int> neighbours =
      pick_neighbours(conditional, parameters, state, rows, repeats, random);
  if (conditional.formula.family == Family::linear) {
    return propose_numbers(conditional, parameters, state, rows, repeats, neighbours, random);
  }
  const std::vector<int> gifts =
      donated_levels(conditional, parameters, state, rows, repeats, neighbours, random);
  return propose_levels(conditional, parameters, state, rows, gifts, random);
}

}  // namespace infill
