#include "core/draws/noise.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/draws/leaves.h"
#include "core/draws/tune.h"

namespace infill {
namespace {

constexpr int fewest_near_donors = 6;
constexpr int fewest_leaf_donors = 3;
// A row with fewer neighbours that hold the column turns to the pool.
constexpr int fewest_neighbours = 4;
// Each neighbour has this share of the chance of the one before it.
constexpr float neighbour_decay = 0.8F;
// Keeps the chance of an equal row finite, as a share of the distance to the last neighbour.
constexpr float least_distance = 0.02F;
// Where no residual keeps a draw within its limits, a donor's own value is the safest.
constexpr int most_tries = 8;

std::vector<int> donor_keys(const Conditional& conditional, int tree, const ScaledChain& state,
                            const std::vector<int>& rows, const std::vector<double>& means) {
  if (conditional.noise.source == DonorSource::leaf) {
    return find_leaves(conditional, tree, state, rows, means);
  }
  std::vector<int> keys(rows.size());
  if (conditional.noise.source == DonorSource::none) return keys;
  std::transform(means.begin(), means.end(), keys.begin(),
                 [&](double mean) { return conditional.mean_bins.bin(mean); });
  return keys;
}

int fewest_donors(const Noise& noise, const DonorPool& donors) {
  if (noise.source == DonorSource::leaf) return fewest_leaf_donors;
  return std::max(static_cast<int>(noise.window * donors.size()), fewest_near_donors);
}

// A fit takes a share of the noise with it, and a fit to a bootstrap sample takes it twice.
double residual_inflation(const Formula& formula, const ScaledChain& state) {
  const auto rows = static_cast<double>(state.chain().rows(formula.column).fit.size());
  return std::pow(1 - std::min(formula.degrees / rows, 0.5), -tune("INFL", 1));
}

// The row of a donor for each draw, or -1 where there are too few neighbours.
std::vector<int> pick_neighbours(const Conditional& conditional, const Parameters& parameters,
                                 const ScaledChain& state, const std::vector<int>& rows,
                                 int repeats, Random& random) {
  std::vector<int> donors(rows.size() * repeats, -1);
  if (!conditional.noise.has_neighbours() || parameters.neighbours == nullptr) return donors;
  const bool sharp = conditional.noise.source == DonorSource::closest_neighbour;
  const double* observed = state.chain().data().columns[conditional.formula.column].values;
  std::array<float, neighbour_count> chances{};
  std::array<int, neighbour_count> holders{};
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const Neighbour* near = &(*parameters.neighbours)[std::size_t{neighbour_count} * rows[index]];
    if (near[neighbour_count - 1].row < 0) continue;
    const float floor = tune("DFLOOR", least_distance) * near[neighbour_count - 1].distance + 1e-12F;
    int count = 0;
    for (int rank = 0; rank < neighbour_count; ++rank) {
      holders[count] = rank;
      count += static_cast<int>(!is_missing(observed[near[rank].row]));
    }
    if (count < fewest_neighbours) continue;
    float decay = 1;
    for (int place = 0; place < count; ++place, decay *= tune("DECAY", neighbour_decay)) {
      const Neighbour& own = near[holders[place]];
      chances[place] = decay * parameters.weights(own.row) / (sharp ? own.distance + floor : 1);
    }
    for (int repeat = 0; repeat < repeats; ++repeat) {
      donors[index * repeats + repeat] = near[holders[random.category(chances.data(), count)]].row;
    }
  }
  return donors;
}

// Draws a number on its scale, truncated to its limits.
class NumberSampler {
 public:
  NumberSampler(const Conditional& conditional, const Parameters& parameters,
                const ScaledChain& state)
      : noise_(conditional.noise),
        donors_(parameters.donors),
        deviation_(parameters.regression.deviation),
        column_(state.table().columns[conditional.formula.column]),
        profile_(state.profile(conditional.formula.column)),
        scale_(profile_.scales[conditional.formula.scale]),
        lower_(scale_.forward(column_.lower)),
        upper_(scale_.forward(column_.upper)),
        fewest_(fewest_donors(noise_, donors_)) {}

  double draw(double mean, int key, Random& random) const {
    if (noise_.source == DonorSource::none) {
      return restore(random.truncated_normal(mean, deviation_, lower_, upper_));
    }
    for (int tries = 1;; ++tries) {
      const int donor = donors_.pick(key, fewest_, random);
      const double scaled = mean + donors_.residuals[donor];
      if (tries == most_tries || is_possible(scaled) || gives_value(donors_.values[donor])) {
        return receive(donors_.values[donor], scaled);
      }
    }
  }

  // `scaled` is the recipient's mean plus the residual of a donor with this value.
  double receive(double value, double scaled) const {
    return gives_value(value) || !is_possible(scaled) ? value : restore(scaled);
  }

 private:
  bool is_possible(double scaled) const { return scaled >= lower_ && scaled <= upper_; }

  bool gives_value(double value) const {
    const std::vector<double>& masses = profile_.point_masses;
    if (noise_.gift != Gift::mass_or_residual) return noise_.gift == Gift::value;
    return std::find(masses.begin(), masses.end(), value) != masses.end();
  }

  double restore(double scaled) const {
    return profile_.support.nearest(
        std::clamp(scale_.backward(scaled), column_.lower, column_.upper));
  }

  const Noise& noise_;
  const DonorPool& donors_;
  double deviation_;
  const Column& column_;
  const Profile& profile_;
  const Scale& scale_;
  double lower_;
  double upper_;
  int fewest_;
};

// `neighbours` has an entry for each draw.
std::vector<double> propose_numbers(const Conditional& conditional, const Parameters& parameters,
                                    const ScaledChain& state, const std::vector<int>& rows,
                                    const std::vector<int>& neighbours, Random& random) {
  const Formula& formula = conditional.formula;
  const std::vector<double> means = predict_means(conditional, parameters, state, rows);
  const std::vector<int> keys = donor_keys(conditional, parameters.tree, state, rows, means);
  std::vector<int> donors;
  std::remove_copy(neighbours.begin(), neighbours.end(), std::back_inserter(donors), -1);
  const std::vector<double> donor_means = predict_means(conditional, parameters, state, donors);
  const double* donor_mean = donor_means.data();
  const double inflation = residual_inflation(formula, state);
  const float* scaled = state.values(formula.column, formula.scale);
  const NumberSampler sampler(conditional, parameters, state);
  std::vector<double> values;
  values.reserve(neighbours.size());
  for (std::size_t index = 0; index < rows.size(); ++index) {
    for (std::size_t left = neighbours.size() / rows.size(); left > 0; --left) {
      const int donor = neighbours[values.size()];
      if (donor < 0) {
        values.push_back(sampler.draw(means[index], keys[index], random));
        continue;
      }
      const double residual = (scaled[donor] - *donor_mean++) * inflation;
      values.push_back(
          sampler.receive(state.table().at(donor, formula.column), means[index] + residual));
    }
  }
  return values;
}

// Draws a category from the regression or from a donor, among the levels that its row allows.
class CategorySampler {
 public:
  CategorySampler(const Conditional& conditional, const Parameters& parameters,
                  const ScaledChain& state, const std::vector<int>& rows)
      : noise_(conditional.noise),
        parameters_(parameters),
        table_(state.table()),
        column_(conditional.formula.column),
        rows_(rows),
        keys_(donor_keys(conditional, parameters.tree, state, rows, {})),
        has_regression_(conditional.has_regression()),
        classes_(has_regression_ ? parameters.regression.classes : state.profile(column_).levels),
        chances_(has_regression_ ? predict_probabilities(conditional.formula, parameters.regression,
                                                         state, rows)
                                 : state.profile(column_).counts) {}

  double draw(std::size_t index, int neighbour, Random& random) const {
    const auto count = static_cast<int>(classes_.size());
    const double* chances = &chances_[has_regression_ ? index * count : 0];
    const bool donates = noise_.source == DonorSource::leaf || neighbour >= 0;
    const int level = donates && random.uniform() < noise_.donor_share
                          ? donate(index, neighbour, random)
                          : classes_[random.category(chances, count)];
    if (allows(rows_[index], level)) return level;
    std::vector<double> allowed(count);
    for (int place = 0; place < count; ++place) {
      allowed[place] = allows(rows_[index], classes_[place]) ? chances[place] + 1e-30 : 0;
    }
    const bool any = *std::max_element(allowed.begin(), allowed.end()) > 0;
    return any ? classes_[random.category(allowed.data(), count)] : level;
  }

 private:
  int donate(std::size_t index, int neighbour, Random& random) const {
    if (neighbour >= 0) return static_cast<int>(table_.at(neighbour, column_));
    const DonorPool& pool = parameters_.donors;
    return static_cast<int>(pool.values[pool.pick(keys_[index], fewest_leaf_donors, random)]);
  }

  bool allows(int row, int level) const {
    return std::all_of(
        parameters_.nestings.begin(), parameters_.nestings.end(),
        [&](const Nesting& nesting) { return nesting.allows(table_, row, column_, level); });
  }

  const Noise& noise_;
  const Parameters& parameters_;
  const Table& table_;
  int column_;
  const std::vector<int>& rows_;
  std::vector<int> keys_;
  bool has_regression_;
  const std::vector<int>& classes_;
  std::vector<double> chances_;  // of the classes: for each row, or without a regression for all
};

}  // namespace

std::vector<double> predict_means(const Conditional& conditional, const Parameters& parameters,
                                  const ScaledChain& state, const std::vector<int>& rows) {
  if (conditional.formula.family != Family::linear) return {};
  return predict_scores(conditional.formula, parameters.regression, state, rows);
}

int count_keys(const Conditional& conditional, int tree) {
  if (conditional.noise.source != DonorSource::leaf) return conditional.mean_bins.bins();
  return static_cast<int>(conditional.forest.trees[tree].nodes.size() / 2 + 1);
}

DonorPool gather_donors(const Conditional& conditional, int tree, const ScaledChain& state,
                        const WeightedRows& sample, const std::vector<double>& means) {
  const Formula& formula = conditional.formula;
  const std::vector<int>& rows = sample.rows;
  std::vector<double> values(rows.size());
  std::transform(rows.begin(), rows.end(), values.begin(),
                 [&](int row) { return state.table().at(row, formula.column); });
  const double inflation = residual_inflation(formula, state);
  const float* scaled = state.values(formula.column, formula.scale);
  std::vector<float> residuals(rows.size());
  for (std::size_t index = 0; index < means.size(); ++index) {
    residuals[index] = static_cast<float>((scaled[rows[index]] - means[index]) * inflation);
  }
  return make_pool(count_keys(conditional, tree), donor_keys(conditional, tree, state, rows, means),
                   values, residuals, sample.weights);
}

std::vector<double> propose_values(const Conditional& conditional, const Parameters& parameters,
                                   const ScaledChain& state, const std::vector<int>& rows,
                                   int repeats, Random& random) {
  const std::vector<int> neighbours =
      pick_neighbours(conditional, parameters, state, rows, repeats, random);
  if (conditional.formula.family == Family::linear) {
    return propose_numbers(conditional, parameters, state, rows, neighbours, random);
  }
  const CategorySampler sampler(conditional, parameters, state, rows);
  std::vector<double> values(neighbours.size());
  for (std::size_t draw = 0; draw < values.size(); ++draw) {
    values[draw] = sampler.draw(draw / repeats, neighbours[draw], random);
  }
  return values;
}

}  // namespace infill
