#include "core/mixture/rare_columns.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>

#include "core/base/indices.h"
#include "core/linalg/decompositions.h"
#include "core/mixture/mixture.h"

namespace infill {
namespace {

constexpr std::size_t most_rows = 5000;
// The penalties that compete, in rows, for features of variance 1.
constexpr double penalties[] = {0.003, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1e3, 1e4};

// The means of all features over some rows, and the sums of products of their deviations.
struct Moments {
  Moments(const Rows& filled, const std::vector<int>& rows, int features)
      : count(static_cast<double>(rows.size())), means(features), products(features) {
    for (const int row : rows) {
      for (int feature = 0; feature < features; ++feature)
        means[feature] += filled[row].values[feature] / count;
    }
    std::vector<double> deviations(features);
    for (const int row : rows) {
      for (int feature = 0; feature < features; ++feature) {
        deviations[feature] = filled[row].values[feature] - means[feature];
        add_scaled(deviations.data(), deviations[feature], feature + 1, products.row(feature));
      }
    }
  }

  double count;
  std::vector<double> means;
  SymmetricMatrix products;
};

struct Ridge {
  std::vector<double> slopes;  // by feature; 0 for one that is no predictor
  double variance;             // of the noise
  double log_evidence;         // up to a constant
};

Ridge fit_ridge(const Moments& moments, const std::vector<int>& predictors, int target,
                double penalty) {
  const auto count = static_cast<int>(predictors.size());
  SymmetricMatrix penalised = moments.products;
  DenseMatrix slopes(count, 1);
  for (int index = 0; index < count; ++index) {
    penalised.at(predictors[index], predictors[index]) += penalty;
    slopes.values[index] = moments.products.at(predictors[index], target);
  }
  const double log_determinant = solve_positive(penalised, predictors, slopes);
  Ridge ridge{std::vector<double>(moments.means.size()), 0, 0};
  double residual = moments.products.at(target, target);
  for (int index = 0; index < count; ++index) {
    ridge.slopes[predictors[index]] = slopes.values[index];
    residual -= slopes.values[index] * moments.products.at(predictors[index], target);
  }
  const double degrees = std::max(moments.count - 1, 1.0);
  ridge.variance = std::max(residual / degrees, 1e-12);
  ridge.log_evidence =
      (count * std::log(penalty) - log_determinant - degrees * std::log(ridge.variance)) / 2;
  return ridge;
}

Ridge likeliest_ridge(const Moments& moments, const std::vector<int>& predictors, int target) {
  Ridge best{std::vector<double>(moments.means.size()), 1, -HUGE_VAL};
  for (const double penalty : penalties) {
    const Ridge ridge = fit_ridge(moments, predictors, target, penalty);
    if (ridge.log_evidence > best.log_evidence) best = ridge;
  }
  return best;
}

// The features of the common columns, and of the rare ones before `rare[place]` that most of its
// rows observe. The fills of any other rare column only repeat the common ones.
std::vector<int> predictor_features(const Table& table, const MixtureEncoding& encoding,
                                    const std::vector<int>& rare, std::size_t place,
                                    const std::vector<int>& rows) {
  std::vector<int> features;
  for (int column = 0; column < table.width(); ++column) {
    const std::size_t own_place = std::find(rare.begin(), rare.end(), column) - rare.begin();
    if (own_place < rare.size()) {
      const std::size_t gaps = std::count_if(
          rows.begin(), rows.end(), [&](int row) { return is_missing(table.at(row, column)); });
      if (own_place >= place || 2 * gaps > rows.size()) continue;
    }
    const EncodedColumn& own = encoding.columns[column];
    for (int feature = 0; feature < own.features; ++feature)
      features.push_back(own.first_feature + feature);
  }
  return features;
}

void fill_feature(int target, const Ridge& ridge, const std::vector<double>& means,
                  const std::vector<int>& gaps, Rows& filled) {
  const double intercept =
      means[target] - std::inner_product(means.begin(), means.end(), ridge.slopes.begin(), 0.0);
  for (const int row : gaps) {
    float* values = filled.complete(row);
    values[target] = static_cast<float>(
        std::inner_product(ridge.slopes.begin(), ridge.slopes.end(), values, intercept));
  }
}

// A fill lacks its own noise, and through its slopes that which its predictors' fills lack.
void add_lacking_noise(int target, const Ridge& ridge, double gap_share,
                       std::vector<float>& lacking) {
  const auto features = static_cast<int>(ridge.slopes.size());
  double variance = gap_share * ridge.variance;
  for (int other = 0; other < features; ++other) {
    if (other == target) continue;
    double covariance = 0;
    for (int feature = 0; feature < features; ++feature) {
      covariance += ridge.slopes[feature] * lacking[symmetric_index(feature, other)];
    }
    lacking[symmetric_index(target, other)] = static_cast<float>(covariance);
    variance += ridge.slopes[other] * covariance;
  }
  lacking[symmetric_index(target, target)] = static_cast<float>(variance);
}

}  // namespace

std::vector<float> regress_rare_columns(const Table& table, const std::vector<int>& rare,
                                        const MixtureEncoding& encoding, Rows& filled,
                                        Context& context) {
  std::vector<float> lacking(triangle(encoding.features));
  for (std::size_t place = 0; place < rare.size(); ++place) {
    context.check();
    const EncodedColumn& column = encoding.columns[rare[place]];
    const std::vector<int> rows = evenly_thinned(table.observed_rows(rare[place]), most_rows);
    if (rows.empty() || column.is_multinomial()) continue;
    const std::vector<int> gaps = table.missing_rows(rare[place]);
    const Moments moments(filled, rows, encoding.features);
    std::vector<int> predictors = predictor_features(table, encoding, rare, place, rows);
    for (int feature = column.first_feature; feature < column.first_feature + column.features;
         ++feature) {
      const Ridge ridge = likeliest_ridge(moments, predictors, feature);
      fill_feature(feature, ridge, moments.means, gaps, filled);
      add_lacking_noise(feature, ridge, static_cast<double>(gaps.size()) / table.rows, lacking);
      predictors.push_back(feature);
    }
  }
  return lacking;
}

}  // namespace infill
