#include "core/draws/joint_normal.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/indices.h"
#include "core/linalg/decompositions.h"

namespace infill {
namespace {

// A row costs the cube of its missing features.
constexpr std::size_t most_features = 96;
constexpr double least_variance_added = 1e-6;

std::vector<Feature> features_of(int column, int scale, const Profile& profile) {
  if (profile.levels.empty()) return {{{column, scale}}};
  // A factor with one level has the indicator of no level at all.
  if (profile.levels.size() == 1) return {{indicator(column, 0, -1)}};
  std::vector<Feature> features;
  for (std::size_t rank = 1; rank <= indicator_count(profile); ++rank) {
    features.push_back({indicator(column, 0, static_cast<float>(profile.levels[rank]))});
  }
  return features;
}

// Each column is followed by its strongest predictors that have no place yet.
std::vector<int> related_order(const std::vector<std::vector<int>>& neighbours) {
  constexpr std::size_t followers = 4;
  std::vector<int> order;
  std::vector<bool> placed(neighbours.size());
  for (int first = 0; first < static_cast<int>(neighbours.size()); ++first) {
    for (std::vector<int> waiting{first}; !waiting.empty();) {
      const int column = waiting.back();
      waiting.pop_back();
      if (placed[column]) continue;
      placed[column] = true;
      order.push_back(column);
      const std::vector<int>& own = neighbours[column];
      waiting.insert(waiting.end(), own.rend() - std::min(own.size(), followers), own.rend());
    }
  }
  return order;
}

}  // namespace

std::vector<JointNormal> lay_out_normals(const std::vector<int>& scales,
                                         const std::vector<std::vector<int>>& neighbours,
                                         const ScaledChain& state) {
  std::vector<JointNormal> normals(1);
  for (const int column : related_order(neighbours)) {
    const std::vector<Feature> own = features_of(column, scales[column], state.profile(column));
    if (normals.back().basis.features.size() + own.size() > most_features) normals.emplace_back();
    std::vector<Feature>& features = normals.back().basis.features;
    features.insert(features.end(), own.begin(), own.end());
  }
  return normals;
}

double fit_normal(JointNormal& normal, const ScaledChain& state) {
  const auto [rows, weights] =
      weigh_rows(first_numbers(state.table().rows), state, Uncertainty::bootstrap);
  const SymmetricMatrix products = cross_products(normal.basis, state, rows, weights, {});
  const auto size = static_cast<int>(normal.basis.features.size());
  const double crowding = std::min(size / static_cast<double>(rows.size()), 1.5);
  SymmetricMatrix covariance(size);
  normal.means.resize(size);
  for (int first = 0; first < size; ++first) {
    normal.means[first] = products.at(first + 1, 0) / products.at(0, 0);
    for (int second = 0; second <= first; ++second) {
      covariance.at(first, second) = products.at(first + 1, second + 1) / products.at(0, 0) -
                                     normal.means[first] * normal.means[second];
    }
    covariance.at(first, first) *= 1 + std::pow(crowding, 3) / 4;
    covariance.at(first, first) += least_variance_added;
  }
  DenseMatrix inverse(size, size);
  for (int feature = 0; feature < size; ++feature) inverse.column(feature)[feature] = 1;
  const double log_determinant = solve_positive(covariance, first_numbers(size), inverse);
  normal.precision = std::move(inverse.values);
  return log_determinant;
}

}  // namespace infill
