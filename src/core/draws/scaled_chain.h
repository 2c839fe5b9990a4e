#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/stats/chain.h"
#include "core/stats/scale.h"
#include "core/tree/bins.h"

namespace infill {

// What the observed cells of a column say on their own.
struct Profile {
  // Of a numeric column.
  Support support;
  std::vector<Scale> scales;
  double least = 0;
  double greatest = 0;
  std::vector<double> point_masses;

  // Of a categorical column: the observed levels, the commonest first, and their counts.
  std::vector<int> levels;
  std::vector<double> counts;

  Binning binning;

  bool is_point_mass(double value) const {
    bool found = false;
    for (const double mass : point_masses) found |= mass == value;
    return found;
  }
  bool has_wild(int scale) const {
    return least < scales[scale].least_tame() || greatest > scales[scale].greatest_tame();
  }
};

using Profiles = std::vector<Profile>;

// The column must have an observed cell.
Profile make_profile(const Table& table, int column, Support support);

// The forms in which models read a table: for each column a bit for each scale, and bins for trees.
struct Transforms {
  std::vector<unsigned> scales;
  bool bins = false;
};

// A chain, with its table on the scales that models read. A category's one scale is its code.
class ScaledChain {
 public:
  // All but `transforms` and `random` must outlive this.
  ScaledChain(const Table& data, const ChainRows& chain_rows, const Profiles& profiles,
              const Transforms& transforms, Random random, Context& context);
  // Another chain on the table of `unfilled`, which spares scaling it again.
  ScaledChain(const ScaledChain& unfilled, Random random);

  Chain& chain() { return chain_; }
  const Chain& chain() const { return chain_; }
  const Table& table() const { return chain_.table(); }
  const Profile& profile(int column) const { return profiles_[column]; }
  Context& context() const { return context_; }

  // Padded with zeros to whole vectors.
  const float* values(int column, int scale) const { return values_[column][scale].data(); }
  float scaled(int column, int scale, double value) const {
    const std::vector<Scale>& scales = profiles_[column].scales;
    return scales.empty() ? static_cast<float>(value) : scales[scale].tamed(value);
  }
  const BinnedTable& bins() const { return *binned_; }

  // One value for each of the column's gaps.
  void fill(int column, std::vector<double> values);

  // Draws new weights for the Bayesian bootstrap. All columns share them, so a row that sways
  // several regressions sways them together, as it would from sample to sample.
  void resample(Random& random);
  bool is_resampled() const { return is_resampled_; }
  // The caller's weight, times that of the bootstrap.
  double weight(int row) const { return weights_[row]; }

 private:
  void rescale(int column, const std::vector<int>& rows);

  const ChainRows& chain_rows_;
  Chain chain_;
  const Profiles& profiles_;
  Context& context_;
  std::vector<std::array<std::vector<float>, most_scales>> values_;
  std::optional<BinnedTable> binned_;
  std::vector<double> weights_;
  bool is_resampled_ = false;
};

}  // namespace infill
