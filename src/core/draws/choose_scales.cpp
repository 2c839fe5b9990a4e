#include <algorithm>
#include <cmath>
#include <utility>

#include "core/draws/choose.h"
#include "core/draws/swept_matrix.h"

namespace infill {
namespace {

// The deviance that it costs to take a column off its first scale.
constexpr double scale_penalty = 4;
constexpr int most_searched_numbers = 32;
constexpr int most_levels_of_factor = 8;
constexpr std::size_t most_indicators = 48;
constexpr int most_passes = 3;
// With this share of a column's variance unexplained, its normality counts in full.
constexpr double loose_share = 0.5;
constexpr std::size_t spare_rows = 10;
constexpr double least_row_share = 0.25;

// A relation that leaves less is exact, on whatever scale.
constexpr double exact_variance = 1e-6;

double penalty(int scale) { return scale > 0 ? scale_penalty : 0; }

Feature line(int column, int scale) { return {{column, scale}}; }

int scale_count(const ScaledChain& state, int column) {
  return static_cast<int>(state.profile(column).scales.size());
}

struct ScaleChoice {
  int own = 0;
  std::vector<int> predictors;
  double unexplained = 1;        // share of the column's variance
  double marginal_deviance = 0;  // of a normal on that scale
};

// Predictors take the scales that leave the least residual squares, summed on the log scale over
// the indicators of a categorical column. A number takes the scale of its own that is predicted
// best, and the less of it is predicted, the more it counts how normal the scale makes it. To count
// that in full (Box and Cox, 1964) would bend a tight relation in order to even out a skewed
// column.
class ScaleSearch {
 public:
  ScaleSearch(int column, std::vector<int> numbers, std::vector<Feature> fixed,
              const ScaledChain& state, const std::vector<int>& rows)
      : state_(state),
        column_(column),
        numbers_(std::move(numbers)),
        rows_(rows),
        design_(lay_out(std::move(fixed))) {
    SweptMatrix matrix(design_, fixed_, state.context());
    // A tight relation shows only with all its columns on the right scale, so the search may start
    // from each column's first scale, from none or from logarithms.
    for (std::vector<int>& scales :
         std::vector<std::vector<int>>{std::vector<int>(numbers_.size()),
                                       scales_with(Link::identity), scales_with(Link::log)}) {
      const auto is_same = [&](const Start& start) { return start.scales == scales; };
      if (std::any_of(starts_.begin(), starts_.end(), is_same)) continue;
      Start& start = starts_.emplace_back(Start{std::move(scales), matrix});
      for (std::size_t index = 0; index < numbers_.size(); ++index) {
        start.matrix.toggle(places_[index] + start.scales[index]);
      }
    }
  }

  ScaleChoice best() const {
    std::vector<ScaleChoice> choices;
    for (int own = 0; own < std::max(scale_count(state_, column_), 1); ++own) {
      choices.push_back(choose_for(own));
    }
    if (choices.size() == 1) return choices.front();
    double unexplained = 1;
    for (const ScaleChoice& own : choices) unexplained = std::min(unexplained, own.unexplained);
    const double normality = std::min(std::pow(unexplained / loose_share, 2), 1.0);
    const auto deviance = [&](const ScaleChoice& choice) {
      return design_.rows * std::log(choice.unexplained) + normality * choice.marginal_deviance +
             penalty(choice.own);
    };
    return *std::min_element(
        choices.begin(), choices.end(),
        [&](const auto& first, const auto& second) { return deviance(first) < deviance(second); });
  }

 private:
  struct Start {
    std::vector<int> scales;  // of the numbers
    SweptMatrix matrix;       // with these swept
  };

  Design lay_out(std::vector<Feature> fixed) {
    Basis basis{std::move(fixed), {}};
    const auto size = [&] { return 1 + static_cast<int>(basis.features.size()); };
    const auto add_scales = [&](int column) {
      for (int scale = 0; scale < scale_count(state_, column); ++scale) {
        basis.features.push_back(line(column, scale));
      }
    };
    fixed_ = size();
    for (const int number : numbers_) {
      places_.push_back(size());
      add_scales(number);
    }
    first_response_ = size();
    add_scales(column_);
    for (const Feature& level : level_indicators({column_}, state_)) {
      basis.features.push_back(level);
    }
    return make_design(basis, basis.layout(state_.table()), state_, {rows_.data(), rows_.size()});
  }

  std::vector<int> scales_with(Link link) const {
    std::vector<int> chosen;
    for (const int number : numbers_) {
      const std::vector<Scale>& scales = state_.profile(number).scales;
      const auto found = std::find_if(scales.begin(), scales.end(),
                                      [&](const Scale& scale) { return scale.link == link; });
      chosen.push_back(found == scales.end() ? 0 : static_cast<int>(found - scales.begin()));
    }
    return chosen;
  }

  // `squares(response)` gives the residual squares of a feature.
  template <typename Squares>
  double deviance(int own, const Squares& squares) const {
    const int first = first_response_ + own;
    const int last = scale_count(state_, column_) > 0 ? first + 1 : design_.width;
    double total = 0;
    for (int response = first; response < last; ++response) total += std::log(squares(response));
    return total * design_.rows;
  }

  void descend(int own, Start& start) const {
    for (int pass = 0; pass < most_passes; ++pass) {
      const std::vector<int> before = start.scales;
      for (std::size_t index = 0; index < numbers_.size(); ++index) improve(own, index, start);
      if (start.scales == before) break;
    }
  }

  void improve(int own, std::size_t index, Start& start) const {
    SweptMatrix& matrix = start.matrix;
    int& current = start.scales[index];
    const int leaving = places_[index] + current;
    double least = deviance(own, [&](int response) { return matrix.at(response, response); }) +
                   penalty(current);
    for (int scale = 0; scale < scale_count(state_, numbers_[index]); ++scale) {
      const int entering = places_[index] + scale;
      if (entering == leaving) continue;
      const auto swapped = [&](int response) {
        return matrix.after_swap(response, leaving, entering);
      };
      const double tried = deviance(own, swapped) + penalty(scale);
      if (!(tried < least)) continue;
      current = scale;
      least = tried;
    }
    if (places_[index] + current == leaving) return;
    matrix.toggle(leaving);
    matrix.toggle(places_[index] + current);
  }

  ScaleChoice choose_for(int own) const {
    const auto fit = [&](const Start& start) {
      return deviance(own, [&](int response) { return start.matrix.at(response, response); });
    };
    Start start = *std::min_element(
        starts_.begin(), starts_.end(),
        [&](const Start& first, const Start& second) { return fit(first) < fit(second); });
    descend(own, start);
    ScaleChoice choice{own, start.scales};
    if (scale_count(state_, column_) > 1) judge(start.matrix, choice);
    return choice;
  }

  void judge(const SweptMatrix& matrix, ScaleChoice& choice) const {
    const Scale& scale = state_.profile(column_).scales[choice.own];
    const double low = scale.backward(scale.lowest);
    const double high = scale.backward(scale.highest);
    const int response = first_response_ + choice.own;
    double total = 0;
    double squares = 0;
    double jacobian = 0;
    for (int row = 0; row < design_.rows; ++row) {
      const double scaled = design_.values_of(row)[response];
      total += scaled;
      squares += scaled * scaled;
      jacobian +=
          scale.log_slope(std::min(std::max(state_.table().at(rows_[row], column_), low), high));
    }
    squares += exact_variance * design_.rows - total * total / design_.rows;
    choice.unexplained = matrix.at(response, response) / squares;
    choice.marginal_deviance = design_.rows * std::log(squares) - 2 * jacobian;
  }

  const ScaledChain& state_;
  int column_;
  std::vector<int> numbers_;
  const std::vector<int>& rows_;
  int fixed_ = 0;            // the intercept and the features that every model holds
  std::vector<int> places_;  // of each number's first scale among the features
  int first_response_ = 0;
  Design design_;
  std::vector<Start> starts_;
};

void add_categorical(int predictor, const ScaledChain& state, Basis& basis) {
  const Column& column = state.table().columns[predictor];
  if (column.levels > 2) basis.factors.push_back(predictor);
  if (column.levels > 2 && !column.ordered) return;
  // The trend of an ordered factor is a term of its own, so that shrinking the levels spares it.
  basis.features.push_back({standardise({predictor}, state, state.chain().rows(predictor).fit)});
}

}  // namespace

std::vector<Feature> level_indicators(const std::vector<int>& factors, const ScaledChain& state) {
  std::vector<Feature> features;
  for (int rank = 1; rank <= most_levels_of_factor; ++rank) {
    for (const int factor : factors) {
      const std::vector<int>& levels = state.profile(factor).levels;
      if (rank >= static_cast<int>(levels.size()) || features.size() == most_indicators) continue;
      features.push_back({indicator(factor, 0, static_cast<float>(levels[rank]))});
    }
  }
  return features;
}

Formula choose_scales(int column, const std::vector<int>& predictors,
                      const std::vector<Feature>& curves, const ScaledChain& state) {
  const Column& own = state.table().columns[column];
  Formula formula;
  formula.column = column;
  if (own.categorical()) {
    formula.family = own.ordered || own.levels <= 2 ? Family::ordinal : Family::multinomial;
  }
  std::vector<int> numbers;
  std::vector<int> factors;
  for (const int predictor : predictors) {
    (state.table().columns[predictor].categorical() ? factors : numbers).push_back(predictor);
  }
  const std::vector<int> rows = telling_rows(column, predictors, least_row_share, state);
  std::vector<int> searched = numbers;
  searched.resize(std::min<std::size_t>(numbers.size(), most_searched_numbers));
  std::vector<Feature> fixed = level_indicators(factors, state);
  fixed.insert(fixed.end(), curves.begin(), curves.end());
  ScaleChoice choice;
  // With no rows to spare, every scale fits alike.
  if (rows.size() >= spare_rows + 2 * (searched.size() + fixed.size())) {
    choice = ScaleSearch(column, searched, std::move(fixed), state, rows).best();
  }
  choice.predictors.resize(numbers.size());
  formula.scale = choice.own;
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    formula.basis.features.push_back(line(numbers[index], choice.predictors[index]));
  }
  for (const int factor : factors) add_categorical(factor, state, formula.basis);
  return formula;
}

}  // namespace infill
