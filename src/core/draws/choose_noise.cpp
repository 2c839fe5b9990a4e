#include <cmath>
#include <numeric>
#include <utility>

#include "core/draws/choose.h"
#include "core/draws/noise.h"

namespace infill {
namespace {

// With fewer rows, or more coefficients a row, residuals say little about the shape of the noise.
constexpr std::size_t fewest_rows_for_donors = 25;
constexpr double most_degrees_a_row = 0.3;
constexpr int kept_trees = 6;
constexpr int most_ordinal_levels = 12;
// A rival must beat the favourite by this many standard errors.
constexpr double rival_margin = 1;
// Windows of donors around a linear predictor: two in roots of their number, and one as a share.
constexpr double narrow_window = 0.5;
constexpr double usual_window = 1.5;
constexpr double widest_window = 0.5;

// As a share of all the donors.
double window_of(double times_root, const std::vector<int>& rows) {
  return times_root / std::sqrt(static_cast<double>(rows.size()));
}

bool has_neighbours(int column, const Surroundings& around) {
  const ColumnRows& rows = around.state.chain().rows(column);
  return around.space != nullptr && rows.fit.size() >= rows.fill.size();
}

// A score hardly feels a lost point mass, or codes that lean to the middle of their scale. So no
// rival may treat those as plain numbers.
std::vector<Noise> numeric_noises(const Formula& formula, const Surroundings& around) {
  const Profile& profile = around.state.profile(formula.column);
  const std::vector<int>& rows = around.state.chain().rows(formula.column).fit;
  const bool coded = !profile.support.codes.empty();
  const bool has_masses = !profile.point_masses.empty() || profile.has_wild(formula.scale);
  const Gift gift = coded ? Gift::value : Gift::residual;
  std::vector<Noise> noises;
  if (!coded) {
    noises.push_back({DonorSource::near_mean, gift,
                      has_masses ? window_of(narrow_window, rows) : widest_window});
  }
  noises.push_back({DonorSource::leaf, gift});
  if (has_masses && !coded) noises.push_back({DonorSource::leaf, Gift::value});
  if (!has_neighbours(formula.column, around)) return noises;
  for (const DonorSource source : {DonorSource::neighbour, DonorSource::closest_neighbour}) {
    noises.push_back({source, gift, window_of(coded ? narrow_window : usual_window, rows)});
  }
  return noises;
}

std::vector<Noise> categorical_noises(int column, const Surroundings& around) {
  std::vector<Noise> noises{{DonorSource::leaf, Gift::value, 0, 0.5},
                            {DonorSource::leaf, Gift::value, 0, 1}};
  if (has_neighbours(column, around)) {
    noises.push_back({DonorSource::closest_neighbour, Gift::value, 0, 0.5});
  }
  return noises;
}

// The usual conditional first.
std::vector<Conditional> direct_rivals(const Conditional& usual, const Surroundings& around) {
  const int column = usual.formula.column;
  const int levels = around.state.table().columns[column].levels;
  std::vector<Conditional> rivals{usual};
  for (const Noise& noise :
       levels > 0 ? categorical_noises(column, around) : numeric_noises(usual.formula, around)) {
    rivals.emplace_back(usual).noise = noise;
  }
  if (levels <= 2 || levels > most_ordinal_levels) return rivals;
  // Graded levels are often not declared so, and declared ones need not have proportional odds.
  Formula& other = rivals.emplace_back(usual).formula;
  other.family = other.family == Family::ordinal ? Family::multinomial : Family::ordinal;
  learn_prior(other, around.state, around.state.chain().rows(column).fit);
  return rivals;
}

Conditional through_response(const Conditional& usual, const Formula& response,
                             const ScaledChain& state) {
  Formula formula = usual.formula;
  formula.basis = formula.basis.without(response.column);
  const Regression model = learn_prior(formula, state, state.chain().rows(formula.column).fit);
  Conditional conditional = default_conditional(std::move(formula), model, state);
  conditional.response = response;
  return conditional;
}

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

bool clearly_lower(std::vector<double> losses, const std::vector<double>& others, double margin) {
  for (std::size_t cell = 0; cell < losses.size(); ++cell) losses[cell] -= others[cell];
  const double mean = mean_of(losses);
  for (double& difference : losses) difference = (difference - mean) * (difference - mean);
  return mean < -margin * std::sqrt(mean_of(losses) / static_cast<double>(losses.size()));
}

// Fills do not follow the curves yet, and would pass for outliers.
std::vector<int> rows_on_curves(const Formula& formula, const ScaledChain& state) {
  constexpr double least_row_share = 0.1;
  std::vector<int> columns;
  for (const Feature& feature : formula.basis.features) {
    if (!feature.is_line()) columns.push_back(feature.first.column);
    if (feature.is_product()) columns.push_back(feature.second.column);
  }
  return telling_rows(formula.column, columns, least_row_share, state);
}

double residual_kurtosis(const Formula& formula, const ScaledChain& state) {
  const std::vector<int> rows = rows_on_curves(formula, state);
  Regression model;
  fit_mode(formula, state, rows, model);
  double squares = 0;
  double fourths = 0;
  for (const double residual : predict_residuals(formula, model, state, rows)) {
    const double square = residual * residual;
    squares += square;
    fourths += square * square;
  }
  return static_cast<double>(rows.size()) * fourths / (squares * squares);
}

// Values that come whole from a leaf or a neighbour weaken the effects that the search for donors
// passed over, which a score hardly feels. So those must win by more.
bool beats_usual(const Noise& noise, const std::vector<double>& losses,
                 const std::vector<double>& usual) {
  constexpr double least_gain_of_values = 0.05;
  const bool blurs = noise.gift == Gift::value && noise.source >= DonorSource::leaf;
  return (!blurs || mean_of(losses) < (1 - least_gain_of_values) * mean_of(usual)) &&
         clearly_lower(losses, usual, rival_margin);
}

// An analysis that holds a curve needs the conditional that agrees with it, so that one is the
// favourite. But it would drag cells to fit outliers, so where noise has heavy tails it must win.
bool keeps_response(const Formula& response, const std::vector<double>& losses,
                    const std::vector<double>& direct, const ScaledChain& state) {
  constexpr double heavy_tailed = 4.5;
  constexpr double favourite_margin = 3;
  return residual_kurtosis(response, state) < heavy_tailed
             ? !clearly_lower(direct, losses, favourite_margin)
             : clearly_lower(losses, direct, rival_margin);
}

void grow_kept_trees(Conditional& conditional, const Surroundings& around, Random& random) {
  const ScaledChain& state = around.state;
  const std::vector<int>& rows = state.chain().rows(conditional.formula.column).fit;
  ColumnModel mode;
  if (conditional.formula.family == Family::linear) {
    fit_mode(conditional.formula, state, rows, mode.regression);
  }
  conditional.forest = grow_donor_trees(conditional, around.predictors, kept_trees, state, rows,
                                        predict_means(conditional, mode, state, rows), random);
}

}  // namespace

Conditional default_conditional(Formula formula, const Regression& model,
                                const ScaledChain& state) {
  Conditional conditional;
  const std::vector<int>& rows = state.chain().rows(formula.column).fit;
  if (formula.family == Family::linear && rows.size() >= fewest_rows_for_donors) {
    const Profile& profile = state.profile(formula.column);
    const bool crowded = formula.degrees > most_degrees_a_row * static_cast<double>(rows.size());
    conditional.mean_bins = MeanBins::spanning(predict_scores(formula, model, state, rows));
    if (!profile.support.codes.empty() && !crowded) {
      conditional.noise = {DonorSource::near_mean, Gift::value, window_of(narrow_window, rows)};
    } else if (!profile.point_masses.empty() || profile.has_wild(formula.scale) || !crowded) {
      conditional.noise = {DonorSource::near_mean, Gift::residual, window_of(usual_window, rows)};
      conditional.strata = choose_strata(formula, model, state);
    }
  }
  conditional.formula = std::move(formula);
  return conditional;
}

Conditional donor_conditional(const Formula& formula, const Surroundings& around, Random& random) {
  Conditional conditional;
  conditional.formula = formula;
  conditional.formula.basis = {};
  conditional.noise = {DonorSource::leaf, Gift::value};
  grow_kept_trees(conditional, around, random);
  return conditional;
}

Conditional choose_noise(const Conditional& usual, const Formula* response,
                         const Surroundings& around, Random& random) {
  const int column = usual.formula.column;
  const std::size_t rows = around.state.chain().rows(column).fit.size();
  if (rows < fewest_rows_for_donors || around.predictors.empty()) return usual;
  std::vector<Conditional> rivals = direct_rivals(usual, around);
  const std::size_t direct = rivals.size();
  if (response != nullptr) rivals.push_back(through_response(usual, *response, around.state));
  const std::vector<std::vector<double>> losses = held_out_losses(rivals, around, random);
  std::size_t best = 0;
  for (std::size_t index = 1; index < direct; ++index) {
    if (mean_of(losses[index]) < mean_of(losses[best]) &&
        beats_usual(rivals[index].noise, losses[index], losses[0])) {
      best = index;
    }
  }
  if (response != nullptr &&
      keeps_response(*response, losses[direct], losses[best], around.state)) {
    best = direct;
  }
  if (rivals[best].noise.source == DonorSource::leaf) grow_kept_trees(rivals[best], around, random);
  return std::move(rivals[best]);
}

}  // namespace infill
