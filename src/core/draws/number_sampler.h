#pragma once

#include <algorithm>

#include "core/draws/conditional.h"

namespace infill {

// Draws a number around its mean on its scale, truncated to its limits.
class NumberSampler {
 public:
  // The arguments must outlive this.
  NumberSampler(const Conditional& conditional, const ColumnModel& model, const ScaledChain& state)
      : noise_(conditional.noise),
        mean_bins_(conditional.mean_bins),
        donors_(model.donors),
        deviation_(model.regression.deviation),
        column_(state.table().columns[conditional.formula.column]),
        profile_(state.profile(conditional.formula.column)),
        scale_(profile_.scales[conditional.formula.scale]),
        lower_(scale_.forward(column_.lower)),
        upper_(scale_.forward(column_.upper)),
        least_tame_(scale_.least_tame()),
        greatest_tame_(scale_.greatest_tame()),
        open_below_(!profile_.is_point_mass(profile_.least)),
        open_above_(!profile_.is_point_mass(profile_.greatest)),
        window_(choose_window(profile_.has_wild(conditional.formula.scale))) {}

  double draw(double mean, int key, Random& random) const {
    constexpr int most_tries = 8;
    if (noise_.source == DonorSource::none) {
      return restore(random.truncated_normal(mean, deviation_, lower_, upper_));
    }
    for (int tries = 1;; ++tries) {
      const int donor = donors_.pick(key, window_, random);
      const double value = donors_.values[donor];
      const double residual = donors_.residuals[donor];
      if (tries == most_tries || gives_value(value) || is_possible(mean, residual)) {
        return receive(value, mean, residual);
      }
    }
  }

  // From a donor with this value and residual.
  double receive(double value, double mean, double residual) const {
    if (gives_value(value)) return value;
    if (is_possible(mean, residual)) return restore(mean + residual);
    // A limit near the observed values would collect a heap of draws, so there the donor's value is
    // safer. A mean beyond a distant limit is a sure sign of an extreme value.
    const bool far_out = (open_above_ && mean > upper_ && upper_ > scale_.highest) ||
                         (open_below_ && mean < lower_ && lower_ < scale_.lowest);
    return far_out ? restore(mean) : value;
  }

 private:
  // Where a donor may give its own value, it must be within a deviation of the recipient's mean.
  DonorPool::Window choose_window(bool has_wild) const {
    constexpr int fewest_donors = 6;
    if (noise_.source == DonorSource::leaf) return leaf_window;
    const bool gives = has_wild || noise_.gift == Gift::value || !profile_.point_masses.empty();
    const double caliper = deviation_ * mean_bins_.per_unit;
    return {fewest_donors, static_cast<int>(noise_.window * donors_.size()),
            gives && caliper >= 0 && caliper < max_bins ? static_cast<int>(caliper) : max_bins};
  }

  // A residual from one end of a column must not carry a draw far past the other. So draws keep
  // within the scale's fences, which move out with a mean that is beyond all donors', unless the
  // column ends in a point mass, as it does at a top code.
  bool is_possible(double mean, double residual) const {
    const double low =
        scale_.low_fence + (open_below_ ? std::min(mean - mean_bins_.lowest, 0.0) : 0);
    const double high =
        scale_.high_fence + (open_above_ ? std::max(mean - mean_bins_.highest, 0.0) : 0);
    return mean + residual >= std::max(low, lower_) && mean + residual <= std::min(high, upper_);
  }

  // The regression read a wild value as a tame one, so its residual could never bring it back.
  bool gives_value(double value) const {
    return noise_.gift == Gift::value || value < least_tame_ || value > greatest_tame_ ||
           profile_.is_point_mass(value);
  }

  double restore(double scaled) const {
    return profile_.support.nearest(
        std::clamp(scale_.backward(scaled), column_.lower, column_.upper));
  }

  const Noise& noise_;
  const MeanBins& mean_bins_;
  const DonorPool& donors_;
  double deviation_;
  const Column& column_;
  const Profile& profile_;
  const Scale& scale_;
  double lower_;
  double upper_;
  double least_tame_;
  double greatest_tame_;
  bool open_below_;
  bool open_above_;
  DonorPool::Window window_;
};

}  // namespace infill
