#include <array>

#include "core/draws/noise.h"

#define INFILL_KERNELS "core/draws/response_kernels.h"
#include "core/simd/for_each_target.h"

namespace infill {
namespace {

constexpr double least_deviation = 1e-6;

// The part of a regression's linear predictor that one column makes, in some rows.
class Contribution {
 public:
  Contribution(const Formula& response, const Regression& model, int column,
               const ScaledChain& state, const std::vector<int>& rows)
      : column_(column), state_(state), rows_(rows), room_(padded(static_cast<int>(rows.size()))) {
    const Layout& layout = model.layout;
    for (int term = 0; term < layout.term_count(); ++term) {
      const double* effects = &model.coefficients[layout.offsets[term]];
      if (layout.terms[term].levels > 0) {
        if (layout.terms[term].column == column) effects_ = effects;
      } else if (const Feature& feature = response.basis.features[term]; feature.reads(column)) {
        add_part(feature, static_cast<float>(*effects));
      }
    }
  }

  // If the column's cells were `cells`. Padded to whole vectors.
  std::vector<float> given(const double* cells) {
    std::vector<float> sums(room_);
    for (std::size_t index = 0; effects_ != nullptr && index < rows_.size(); ++index) {
      sums[index] = static_cast<float>(effects_[static_cast<int>(cells[index])]);
    }
    for (int scale = 0; scale < most_scales; ++scale) {
      if (scaled_[scale].empty()) continue;
      std::transform(cells, cells + rows_.size(), scaled_[scale].begin(),
                     [&](double cell) { return state_.scaled(column_, scale, cell); });
    }
    for (const Part& part : parts_) {
      const float* own = scaled_[part.feature.first.scale].data();
      add_feature(part.feature, own, part.other.empty() ? own : part.other.data(), part.coefficient,
                  room_, sums.data());
    }
    return sums;
  }

 private:
  struct Part {
    Feature feature;  // its first atom reads the column, and a square reads it twice on one scale
    float coefficient;
    std::vector<float> other;  // the cells of another column that its second atom reads
  };

  void add_part(Feature feature, float coefficient) {
    if (feature.first.column != column_) std::swap(feature.first, feature.second);
    scaled_[feature.first.scale].resize(room_);
    Part& part = parts_.emplace_back(Part{feature, coefficient, {}});
    if (!feature.is_product() || feature.second.column == column_) return;
    const float* cells = state_.values(feature.second.column, feature.second.scale);
    part.other.resize(room_);
    std::transform(rows_.begin(), rows_.end(), part.other.begin(),
                   [&](int row) { return cells[row]; });
  }

  int column_;
  const ScaledChain& state_;
  const std::vector<int>& rows_;
  int room_;
  std::vector<Part> parts_;
  const double* effects_ = nullptr;  // of the column's levels, if it is a factor
  std::array<std::vector<float>, most_scales> scaled_;
};

}  // namespace

std::vector<double> choose_candidates(const Formula& response, const Regression& model, int column,
                                      const ScaledChain& state, const std::vector<int>& rows,
                                      const std::vector<double>& candidates, bool current_competes,
                                      Random& random) {
  const std::size_t size = rows.size();
  Contribution contribution(response, model, column, state, rows);
  std::vector<double> chosen = state.table().cells(column, rows);
  const std::vector<float> current = contribution.given(chosen.data());
  const std::vector<double> residuals = predict_residuals(response, model, state, rows);
  std::vector<float> rest = current;
  for (std::size_t index = 0; index < size; ++index)
    rest[index] += static_cast<float>(residuals[index]);
  const auto precision = static_cast<float>(1 / std::max(model.deviation, least_deviation));
  const auto weigh = [&](std::vector<float> sums) {
    INFILL_DISPATCH(to_likelihoods)(rest, precision, sums);
    return sums;
  };
  // Each candidate in turn takes the place with its share of the likelihood so far.
  std::vector<float> totals = current_competes ? weigh(current) : std::vector<float>(size);
  for (std::size_t first = 0; first < candidates.size(); first += size) {
    const std::vector<float> weights = weigh(contribution.given(&candidates[first]));
    for (std::size_t index = 0; index < size; ++index) {
      totals[index] += weights[index];
      const std::array<double, 2> either{chosen[index], candidates[first + index]};
      chosen[index] =
          either[static_cast<std::size_t>(random.uniform() * totals[index] <= weights[index])];
    }
  }
  return chosen;
}

}  // namespace infill
