#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/draws/choose.h"
#include "core/draws/swept_matrix.h"

namespace infill {
namespace {

constexpr std::size_t most_factors_of_products = 14;
constexpr std::size_t most_squared = 32;
constexpr std::size_t most_hinged = 8;
constexpr std::array<double, 5> knot_quantiles{0.08, 0.28, 0.5, 0.72, 0.92};
constexpr std::size_t most_residual_classes = 6;
constexpr std::size_t most_terms = 24;
constexpr std::size_t rows_per_term = 20;
constexpr int most_rejections = 6;
// Analyses hold squares and products, so a hinge must fit clearly better to be taken for one.
constexpr double hinge_discount = 0.75;

// A curve goes on for this share of the range that it was learnt from, and then stays level.
constexpr float headroom = 0.2F;
constexpr double least_curve_row_share = 0.5;

// Builds the candidates.
class Candidates {
 public:
  Candidates(const Formula& formula, const std::vector<int>& predictors, const ScaledChain& state,
             const std::vector<int>& rows)
      : state_(state), rows_(rows) {
    for (const int predictor : predictors) {
      const auto& lines = formula.basis.features;
      const auto line = std::find_if(lines.begin(), lines.end(),
                                     [&](const Feature& own) { return own.reads(predictor); });
      if (state.table().columns[predictor].categorical()) {
        add_levels(predictor);
      } else if (numbers_++ < most_squared) {
        add_number({predictor, line->first.scale});
      }
    }
    factors_.resize(std::min(factors_.size(), most_factors_of_products));
    for (auto first = factors_.begin(); first != factors_.end(); ++first) {
      for (auto second = factors_.begin(); second != first; ++second) {
        if (first->column != second->column) features.push_back({*second, *first});
      }
    }
  }

  std::vector<Feature> features;

 private:
  void add_levels(int column) {
    const std::vector<int>& levels = state_.profile(column).levels;
    const std::size_t count = levels.size() > 2 ? 2 : levels.size() - 1;
    for (std::size_t rank = 0; rank < count; ++rank) {
      add_factor(indicator(column, 0, static_cast<float>(levels[rank])));
    }
  }

  void add_number(Atom atom) {
    const float* source = state_.values(atom.column, atom.scale);
    const auto [low, high] =
        std::minmax_element(rows_.begin(), rows_.end(),
                            [&](int one, int other) { return source[one] < source[other]; });
    const float room = headroom * (source[*high] - source[*low]);
    atom.low = source[*low] - room;
    atom.high = source[*high] + room;
    if (!add_factor(atom)) return;
    features.push_back({factors_.back(), factors_.back()});
    const Profile& profile = state_.profile(atom.column);
    for (const double mass : profile.point_masses) {
      const float place = state_.scaled(atom.column, atom.scale, mass);
      if (add_factor(indicator(atom.column, atom.scale, place))) {
        features.push_back({factors_.back()});
      }
    }
    // Wild values are held at the ends of a scale, and may be codes that mean something else.
    const Scale& scale = profile.scales[atom.scale];
    for (const double end : {scale.lowest, scale.highest}) {
      add_feature(indicator(atom.column, atom.scale, static_cast<float>(end)));
    }
    if (numbers_ <= most_hinged) add_hinges(atom, source);
  }

  void add_hinges(const Atom& line, const float* source) {
    constexpr std::size_t sample_size = 128;
    std::vector<float> sample;
    for (std::size_t index = 0; index < rows_.size(); index += 1 + rows_.size() / sample_size) {
      sample.push_back(source[rows_[index]]);
    }
    std::sort(sample.begin(), sample.end());
    float last = line.low;
    for (const double quantile : knot_quantiles) {
      const float knot = sample[static_cast<std::size_t>(quantile * sample.size())];
      if (std::exchange(last, knot) == knot || knot == line.high) continue;
      Atom hinge = line;
      (quantile < 0.5 ? hinge.high : hinge.low) = knot;
      add_feature(hinge);
    }
  }

  void add_feature(Atom atom) {
    atom = standardise(atom, state_, rows_);
    if (atom.factor > 0) features.push_back({atom});
  }

  bool add_factor(Atom atom) {
    atom = standardise(atom, state_, rows_);
    if (atom.factor > 0) factors_.push_back(atom);
    return atom.factor > 0;
  }

  const ScaledChain& state_;
  const std::vector<int>& rows_;
  std::size_t numbers_ = 0;
  std::vector<Atom> factors_;
};

// The slope of each row's log likelihood in its linear predictors: one vector for a number or an
// ordered category, and one for each of the commonest classes otherwise.
std::vector<std::vector<double>> score_residuals(const Formula& formula, const Regression& model,
                                                 const ScaledChain& state,
                                                 const std::vector<int>& rows) {
  if (formula.family == Family::linear) return {predict_residuals(formula, model, state, rows)};
  const float* values = state.values(formula.column, formula.scale);
  const std::vector<double> probabilities = predict_probabilities(formula, model, state, rows);
  const std::vector<int>& levels = state.profile(formula.column).levels;
  std::vector<std::vector<double>> residuals(
      std::min<std::size_t>(model.outputs(), most_residual_classes),
      std::vector<double>(rows.size()));
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const auto held = static_cast<int>(values[rows[index]]);
    for (int place = 0; place < model.class_count(); ++place) {
      const int level = model.classes[place];
      const double probability = probabilities[index * model.class_count() + place];
      if (formula.family == Family::ordinal) {
        residuals[0][index] += level == held ? 0 : std::copysign(probability, held - level);
        continue;
      }
      for (std::size_t rank = 0; rank < residuals.size(); ++rank) {
        if (levels[rank] == level) residuals[rank][index] = (level == held ? 1 : 0) - probability;
      }
    }
  }
  return residuals;
}

// A step of forward selection: a feature of the design, and its gain for one of the responses.
struct SelectionStep {
  int feature = -1;
  int response = 0;
  double gain = 0;
};

// `preferences` has one for each feature ahead of the responses: 0 leaves it out.
SelectionStep best_step(const Design& design, const SweptMatrix& matrix,
                        const std::vector<double>& preferences) {
  constexpr double least_variance = 1e-3;
  const auto first_response = static_cast<int>(preferences.size());
  SelectionStep best;
  double best_worth = 0;
  for (int feature = 0; feature < first_response; ++feature) {
    const double squares = matrix.at(feature, feature);
    if (squares < least_variance * design.rows) continue;
    for (int response = first_response; response < design.width; ++response) {
      const double product = matrix.at(feature, response);
      const double gain = product * product / squares / matrix.at(response, response);
      if (gain * preferences[feature] <= best_worth) continue;
      best_worth = gain * preferences[feature];
      best = {feature, response, gain};
    }
  }
  return best;
}

// The squared t statistic, with a standard error that allows for unequal variances and leverage.
double squared_t(const Design& design, const SweptMatrix& matrix, const SelectionStep& step) {
  const std::vector<double> term = multiply(design, matrix.residual_of(step.feature));
  const std::vector<double> left = multiply(design, matrix.residual_of(step.response));
  const double squares = matrix.at(step.feature, step.feature);
  const double product = matrix.at(step.feature, step.response);
  double spread = 0;
  for (int row = 0; row < design.rows; ++row) {
    const double leverage = term[row] * term[row] / squares;
    const double part = term[row] * (left[row] - term[row] * product / squares) / (1 - leverage);
    spread += part * part;
  }
  // The plain statistic guards against a few rows that agree by chance.
  return std::min(product * product / spread, step.gain * design.rows);
}

}  // namespace

std::vector<CurvedTerm> choose_terms(const Formula& formula, const Regression& model,
                                     const std::vector<int>& predictors, const ScaledChain& state) {
  const std::vector<int> rows =
      telling_rows(formula.column, predictors, least_curve_row_share, state);
  Basis basis{level_indicators(formula.basis.factors, state), {}};
  std::vector<Feature>& features = basis.features;
  features.insert(features.end(), formula.basis.features.begin(), formula.basis.features.end());
  if (rows.size() < rows_per_term + 2 * features.size()) return {};
  std::vector<double> preferences(1 + features.size());
  const auto first_candidate = static_cast<int>(preferences.size());
  for (const Feature& feature : Candidates(formula, predictors, state, rows).features) {
    features.push_back(feature);
    preferences.push_back(feature.is_product() || feature.first.is_indicator() ? 1
                                                                               : hinge_discount);
  }
  const auto first_response = static_cast<int>(preferences.size());
  const std::vector<std::vector<double>> residuals = score_residuals(formula, model, state, rows);
  const Layout layout = basis.layout(state.table(), static_cast<int>(residuals.size()));
  Design design = make_design(basis, layout, state, {rows.data(), rows.size()});
  write_responses(residuals, 0, design);
  SweptMatrix matrix(design, first_candidate, state.context());

  // The bar rises with the number of tests (Foster and George, 1994).
  const double tests = (first_response - first_candidate) * static_cast<double>(residuals.size());
  const double bar = 2 * std::log(1 + tests) + 2;
  const std::size_t most = std::min(most_terms, rows.size() / rows_per_term);
  std::vector<CurvedTerm> terms;
  for (int rejections = 0; terms.size() < most && rejections < most_rejections;) {
    const SelectionStep step = best_step(design, matrix, preferences);
    if (step.gain * static_cast<double>(rows.size()) < bar) break;
    const double preference = std::exchange(preferences[step.feature], 0);
    if (squared_t(design, matrix, step) > bar / preference) {
      matrix.toggle(step.feature);
      terms.push_back({features[step.feature - 1], step.gain});
    } else {
      ++rejections;
    }
  }
  return terms;
}

}  // namespace infill
